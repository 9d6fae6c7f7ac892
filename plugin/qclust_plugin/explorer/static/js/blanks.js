// What the page says when it has no tree to show.

import { forget } from "./api.js";
import { button, byId, fill, h, icon } from "./dom.js";
import { opened } from "./file-source.js";
import { go, TOP } from "./state.js";

const chooseFile = (kind) => button("Open a file", () => byId("upload").click(), "upload", kind);
const chooseIndex = (kind) => button("Choose an index", () => byId("picker").showPopover(), "index", kind);

function blank(symbol, title, text, ...actions) {
  const role = symbol === "alert" ? "alert" : "status";
  fill(
    byId("blank"),
    h("div", { role }, icon(symbol), h("h1", {}, title), h("p", {}, text), h("div.actions", {}, actions)),
  );
  byId("main").dataset.shows = "blank";
  document.title = `${title} · qclust`;
}

export function welcome() {
  const text =
    "Search an index and get its hits as a tree of topics, or drop a CSV, Excel or JSON file anywhere on this page.";
  blank("split", "See what your results are about", text, chooseIndex("button.primary"), chooseFile());
}

export function fileIsGone(name) {
  const text = `${name} was read in another tab or before a reload. qclust keeps no copy.`;
  blank("file", "Open the file again", text, chooseFile("button.primary"));
}

export function nothingFound({ state, source }) {
  if (!state.q) return blank("index", "Nothing here yet", `${source.name} has no documents.`, chooseIndex());
  const text = `Nothing in ${source.name} matches “${state.q}”. Try fewer words.`;
  blank(
    "search",
    `No ${source.noun}s`,
    text,
    button("Show everything", () => go({ ...TOP, q: "" })),
  );
}

export function failure(error, state) {
  const afresh = (changes) => () => {
    forget();
    go(changes);
  };
  const entry = opened.get(state.file);
  const isUnread = entry && !entry.source;
  const plain = { ...TOP, field: [], detail: "", scope: "", sample: "", profile: "", digits: "" };
  const hasOptions = Object.keys(plain).some((name) => state[name].length);
  const title = { 401: "Sign in to continue", 403: "You don’t have access" }[error.status];
  blank(
    "alert",
    title ?? (isUnread ? "That file can’t be read" : "That didn’t work"),
    error.message,
    isUnread && error.status ? chooseFile() : button("Try again", afresh({})),
    error.status === 404 && !hasOptions && chooseIndex(),
    hasOptions && [400, 404].includes(error.status) && button("Reset the options", afresh(plain)),
  );
}

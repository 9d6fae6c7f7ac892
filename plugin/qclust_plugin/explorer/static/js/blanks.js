// What the page says when it has no tree to show.

import { forget } from "./api.js";
import { button, byId, fill, h, icon } from "./dom.js";
import { opened } from "./file-source.js";
import { QueryError } from "./query.js";
import { readingButton, withoutFlags } from "./reading.js";
import { go, PLAIN, retry, TOP } from "./state.js";

const chooseFile = (kind) => button("Open a file", () => byId("upload").click(), "upload", kind);
const chooseIndex = (kind) => button("Choose an index", () => byId("picker").showPopover(), "index", kind);
const showHelp = () => button("How to search", () => byId("help").showPopover(), "help");
const showEverything = () => button("Show everything", () => go({ ...TOP, q: "" }));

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

export function nothingFound({ state, source }, isEmpty) {
  if (isEmpty) {
    const text = `${source.name} has no documents. Add some, or choose another index.`;
    return blank("index", "Nothing here yet", text, chooseIndex(), button("Try again", retry));
  }
  if (state.period && source.dates) {
    const text = `Nothing in the latest ${state.period} of ${source.name} matches “${state.q}”.`;
    return blank(
      "search",
      "No hits",
      text,
      button("Search all times", () => go({ period: "", news: "" })),
    );
  }
  const advice = /\s/.test(state.q) ? "Try fewer words, or OR between them." : "Check the spelling, or end it with *.";
  const text = `Nothing in ${source.name} matches “${state.q}”. ${advice}`;
  blank("search", `No ${source.noun}s`, text, showEverything(), showHelp());
}

export function failure(error, state) {
  if (error instanceof QueryError)
    return blank("alert", "Check the search", error.message, showHelp(), showEverything());
  const entry = opened.get(state.file);
  if (entry && !entry.source && error.status) {
    const text = withoutFlags(error.message);
    const isFixable = text !== error.message; // the reader names a flag only where one may help
    return blank("alert", "That file can’t be read", text, isFixable && readingButton(state), chooseFile());
  }
  const reset = () => {
    forget();
    go(PLAIN);
  };
  const hasOptions = Object.keys(PLAIN).some((name) => state[name].length);
  const title = { 401: "Sign in to continue", 403: "You don’t have access" }[error.status];
  blank(
    "alert",
    title ?? "That didn’t work",
    error.message,
    button("Try again", retry),
    error.status === 404 && chooseIndex(),
    error.status === 400 && state.q && showEverything(),
    hasOptions && [400, 404].includes(error.status) && button("Reset the options", reset),
  );
}

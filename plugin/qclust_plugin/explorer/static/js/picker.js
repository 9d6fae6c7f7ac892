// Choosing what to explore: an index from the menu, or a file from the disk.

import { forget, get } from "./api.js";
import { byId, fill, h, icon } from "./dom.js";
import { opened } from "./file-source.js";
import { go, PLAIN } from "./state.js";

const MAX_LISTED = 100;
// The search and options that each index of `qclust demo` opens with.
const DEMO = new Map([
  ["demo-docs", { q: "linear" }],
  ["demo-citations", { mode: "records", sample: "2000", field: ["citation"] }],
  ["demo-generated-logs", { mode: "logs", scope: "all" }],
]);
// Options that suit one source seldom suit the next. The profile is the user's own, and stays.
const { profile: _, ...FRESH } = { ...PLAIN, index: "", file: "", q: "" };

const picker = byId("picker");
const pattern = byId("pattern");
let indices = [];

const startOf = (index) => ({ ...FRESH, index, ...DEMO.get(index) });

/** Where to start when the address names no source: the demo, or the only index there is. */
export async function firstState(signal) {
  await listIndices(signal);
  const index = indices.includes("demo-docs") ? "demo-docs" : indices.length === 1 && indices[0];
  return index && startOf(index);
}

async function listIndices(signal) {
  // Someone who may only read is refused the list, and can still type a name.
  const found = await get("_resolve/index/*", signal).catch((error) =>
    error.status === 403 ? {} : Promise.reject(error),
  );
  const names = Object.values(found)
    .flat()
    .map(({ name }) => name);
  indices = names.filter((name) => !name.startsWith(".")).sort();
}

function openFile(file) {
  opened.set(file.name, { file, reading: {} });
  forget();
  go({ ...FRESH, file: file.name, mode: /\.log(\.\d+)?(\.gz)?$/i.test(file.name) ? "logs" : "" });
}

function drawChoices(problem) {
  const typed = pattern.value.trim();
  const holds = (name) => name.toLowerCase().includes(typed.toLowerCase());
  const choice = (symbol, text, changes) => {
    const onclick = () => {
      picker.hidePopover();
      go(changes);
    };
    return h("button.item.row", { onclick }, icon(symbol), h("span.clip", {}, text));
  };
  const matching = indices.filter(holds).sort((a, b) => (b === typed) - (a === typed));
  fill(
    byId("sources"),
    matching.slice(0, MAX_LISTED).map((name) => choice("index", name, startOf(name))),
    [...opened.keys()].filter(holds).map((name) => choice("file", name, { ...FRESH, file: name })),
    typed && !indices.includes(typed) && choice("search", `Use “${typed}”`, startOf(typed)),
    !typed && !matching.length && h("p.hint", {}, problem ?? "No index is listed. Type the name of one."),
    matching.length > MAX_LISTED && h("p.hint", {}, "Type to find the rest."),
  );
}

export function startPicker() {
  picker.addEventListener("beforetoggle", async ({ newState }) => {
    if (newState !== "open") return;
    pattern.value = "";
    drawChoices("Loading…");
    const before = String(indices);
    const problem = await listIndices().catch((error) => error.message);
    if (!indices.length || String(indices) !== before) drawChoices(problem);
  });
  pattern.addEventListener("input", () => drawChoices());
  pattern.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    picker.querySelector("button")?.click();
  });

  const upload = byId("upload");
  byId("open").addEventListener("click", () => upload.click());
  upload.addEventListener("change", () => {
    if (upload.files.length) openFile(upload.files[0]);
    upload.value = ""; // so that choosing the same file again counts as a change
  });

  const drop = byId("drop");
  addEventListener("dragenter", ({ dataTransfer }) => (drop.hidden = !dataTransfer.types.includes("Files")));
  drop.addEventListener("dragleave", () => (drop.hidden = true));
  drop.addEventListener("dragover", (event) => event.preventDefault());
  drop.addEventListener("drop", (event) => {
    event.preventDefault();
    drop.hidden = true;
    if (event.dataTransfer.files.length) openFile(event.dataTransfer.files[0]);
  });
}

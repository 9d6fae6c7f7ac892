// How a file is read: its first rows, and controls that overrule what the reader assumed.

import { forget } from "./api.js";
import { leaves } from "./documents.js";
import { button, counted, fill, h } from "./dom.js";
import { opened, readTable } from "./file-source.js";
import { ask } from "./overlays.js";
import { go, TOP } from "./state.js";

const SHOWN_ROWS = 5;
const SHOWN_COLUMNS = 100;
const HEADER_ROWS = 30; // that the user can choose from
const FORMATS = { csv: "CSV", json: "JSON", jsonl: "JSON Lines", lines: "Plain lines" };
const SEPARATORS = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space", none: "None" };
const ENCODINGS = {
  "utf-8": "UTF-8",
  "utf-16": "UTF-16",
  cp1252: "Western",
  mac_roman: "Western (Mac)",
  cp1250: "Central European",
  cp1257: "Baltic",
  cp1251: "Cyrillic",
  cp1253: "Greek",
  cp1254: "Turkish",
  cp1255: "Hebrew",
  cp1256: "Arabic",
  cp874: "Thai",
  cp932: "Japanese",
  gb18030: "Simplified Chinese",
  cp950: "Traditional Chinese",
  cp949: "Korean",
};
// The reader's messages name the command line's flags. These are the controls that do the same.
const CONTROLS = {
  "--header-row or --no-header": "Header",
  "--header-row": "Header",
  "--no-header": "Header: None",
  "--header": "Header",
  "--sheet": "Sheet",
  "--separator": "Separator",
  "--encoding": "Encoding",
  "--input jsonl": "Format: JSON Lines",
};
const FLAG = new RegExp(`\\[[^\\]]*\\]|${Object.keys(CONTROLS).join("|")}`, "g"); // brackets hold the file's own text

export const withoutFlags = (message) =>
  message.replace(FLAG, (found) => (CONTROLS[found] ? `“${CONTROLS[found]}”` : found));

export const readingButton = (state) => button("Rows and columns…", () => askHowToRead(state), "file");

function askHowToRead(state) {
  const entry = opened.get(state.file);
  const controls = h("div.reading");
  let layout = entry.source?.layout ?? { input: "csv", sheets: [] };
  let { reading } = entry;

  function drawControls() {
    const focused = controls.contains(document.activeElement) && document.activeElement.name;
    fill(controls, controlsFor(layout, reading));
    if (focused) controls.querySelector(`[name=${focused}]`)?.focus();
  }

  drawControls();
  ask(`How ${state.file} is read`, controls, async (form) => {
    const asked = (reading = readingOf(form));
    const table = await readTable({ file: entry.file, reading }).catch((error) => {
      throw new Error(withoutFlags(error.message));
    });
    if (asked === reading) {
      ({ layout } = table);
      drawControls();
    }
    const preview = firstRows(table, state.field);
    const submit = () => {
      opened.set(state.file, { file: entry.file, reading: asked });
      forget();
      go({ ...TOP, field: [...preview.querySelectorAll(":checked")].map((box) => box.value) });
    };
    const hint = `${counted(table.docs.length, "row")}. Tick the columns to cluster by, or none to let qclust choose.`;
    return { action: "Apply", preview: [preview, h("p.hint", {}, hint)], submit };
  });
}

/** The parameters of `/_qclust/read` for what the controls say. */
function readingOf(form) {
  const { header_row, ...reading } = Object.fromEntries([...form].filter(([, value]) => value));
  return { ...reading, ...(header_row === "none" ? { header: false } : header_row && { header_row }) };
}

/** The controls that apply to the file's format. Each starts at "Auto", which says what the reader found. */
function controlsFor(layout, reading) {
  function choice(label, name, choices, found, chosen = reading[name]) {
    const auto = found && !chosen ? `Auto (${new Map(choices).get(found) ?? found})` : "Auto";
    const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
    return h("label", {}, label, h("select.field", { name }, [["", auto], ...choices].map(option)));
  }
  const format = reading.input ?? layout.input;
  const isText = format !== "excel";
  const rows = Array.from({ length: HEADER_ROWS }, (_, at) => [`${at + 1}`, `Row ${at + 1}`]);
  const header = reading.header === false ? "none" : reading.header_row;
  return [
    isText && choice("Format", "input", Object.entries(FORMATS), layout.input),
    !isText &&
      choice(
        "Sheet",
        "sheet",
        layout.sheets.map((name) => [name, name]),
        layout.sheet,
      ),
    format !== "lines" &&
      choice("Header", "header_row", [["none", "None"], ...rows], `${layout.header_row ?? "none"}`, header),
    format === "csv" && choice("Separator", "separator", Object.entries(SEPARATORS), layout.separator),
    isText && choice("Encoding", "encoding", Object.entries(ENCODINGS), layout.encoding),
  ];
}

function firstRows({ docs, columns }, chosen) {
  const shown = columns.slice(0, SHOWN_COLUMNS);
  const heading = (value) =>
    h("th.clip", {}, h("label", {}, h("input", { type: "checkbox", value, checked: chosen.includes(value) }), value));
  const cell = (value) => h("td.clip", { dir: "auto" }, [...leaves(value).values()].join(", "));
  const row = (doc) =>
    h(
      "tr",
      {},
      shown.map((column) => cell(doc[column])),
    );
  return h("div.rows", {}, h("table", {}, h("tr", {}, shown.map(heading)), docs.slice(0, SHOWN_ROWS).map(row)));
}

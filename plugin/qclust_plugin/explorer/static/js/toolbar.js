// The search box and the options. Each control changes the address, and is then set from it.

import { forget, get } from "./api.js";
import { byId, fill, h, icon, number } from "./dom.js";
import { modeName } from "./modes.js";
import { go, readState, TOP } from "./state.js";
import { periodForNews } from "./time.js";

const DEFAULT_SAMPLE = 200;
const SAMPLE_FOR_ALL = "1000"; // clusters found in a smaller sample fit the other matches poorly
const SAMPLES = [50, 100, 200, 500, 1000, 2000, 5000, 10_000];
const MAX_FIELDS = 300;

const toolbar = byId("toolbar");
const change = (changes) => go({ ...TOP, ...changes });
let shownQuery, shownDates;

export function startToolbar() {
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    forget(); // whoever searches again wants what is there now
    change({ q: byId("query").value.trim() });
  });
  const onChange = (element, changes) => element.addEventListener("change", ({ target }) => change(changes(target)));
  onChange(toolbar.querySelector(".segments"), ({ value }) => ({
    mode: value,
    detail: "",
    clusters: "",
    news: "",
    scope: value === "logs" ? "all" : "", // a sample would miss a log's rare events
  }));
  onChange(byId("sample"), ({ value }) => ({ sample: value }));
  onChange(byId("model"), ({ checked }) => ({ model: checked ? "" : "off" }));
  const everyMatch = () => ({ scope: "all", sample: readState().sample || SAMPLE_FOR_ALL });
  onChange(byId("scope"), ({ checked }) => (checked ? everyMatch() : { scope: "", news: "" }));
  onChange(byId("period"), ({ value }) => (value ? { period: value } : { period: "", news: "" }));
  onChange(byId("news"), ({ checked }) =>
    checked ? { ...everyMatch(), news: "on", period: readState().period || periodForNews(shownDates) } : { news: "" },
  );
  onChange(byId("digits"), ({ checked }) => ({ digits: checked ? "mask" : "" }));
  onChange(byId("fields"), ({ value, checked }) => {
    const others = readState().field.filter((name) => name !== value);
    return { field: !value ? [] : checked ? [...others, value] : others };
  });
  // The cut belongs to the tree on show, so it stays inside a cluster that was clustered again.
  const cut = (changes) => go({ at: "", detail: "", clusters: "", ...changes });
  byId("detail").addEventListener("change", ({ target }) => cut({ detail: target.value }));
  byId("clusters").addEventListener(
    "change",
    ({ target }) => target.reportValidity() && cut({ clusters: target.value }),
  );
  byId("auto").addEventListener("click", () => cut({}));
  get("_qclust/features").then(
    ({ model }) => toolbar.classList.toggle("has-model", model),
    () => {}, // the first search will say what is wrong
  );
  byId("unfold").addEventListener(
    "click",
    ({ currentTarget }) => (currentTarget.ariaExpanded = toolbar.classList.toggle("unfolded")),
  );
  for (const flip of document.querySelectorAll(".flip"))
    flip.addEventListener("click", () => byId("main").classList.toggle("flipped"));

  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input:not([type]), [type=search]"))
      return;
    event.preventDefault();
    byId("query").focus();
    byId("query").select();
  });
}

export function showOptions(state) {
  const name = h("span.clip", {}, state.file || state.index || "Choose an index");
  fill(byId("source"), icon(state.file ? "file" : "index"), name, icon("down"));
  if (state.q !== shownQuery) byId("query").value = shownQuery = state.q; // else leave what is being typed
  toolbar.dataset.source = state.file ? "file" : state.index ? "index" : "none";
  const mode = modeName(state);
  for (const radio of toolbar.querySelectorAll("[name=mode]")) radio.checked = (radio.value || "topics") === mode;
  for (const control of toolbar.querySelectorAll("[data-modes]"))
    control.hidden = !control.dataset.modes.includes(mode);
  const sample = Number(state.sample) || DEFAULT_SAMPLE;
  const sizes = [...new Set([...SAMPLES, sample])].sort((a, b) => a - b);
  fill(
    byId("sample"),
    sizes.map((size) => h("option", { value: size, selected: size === sample }, number(size))),
  );
  byId("detail").value = state.detail || 5;
  byId("auto").ariaPressed = !state.detail && !state.clusters;
  byId("clusters").value = state.clusters;
  byId("model").checked = state.model !== "off";
  byId("scope").checked = Boolean(state.scope);
  byId("period").value = state.period;
  byId("news").checked = Boolean(state.news);
  byId("digits").checked = Boolean(state.digits);
  fill(byId("chosen"), state.field.join(", ") || "Auto");
}

/** The controls for time show only where the source has dates. */
export function showDates(dates) {
  shownDates = dates;
  toolbar.classList.toggle("has-dates", Boolean(dates));
  if (dates) byId("dates").title = `By ${dates.field}, up to ${new Date(dates.last).toLocaleString()}`;
}

export function showFields(chosen, available) {
  const menu = byId("fields");
  const focused = menu.contains(document.activeElement) ? document.activeElement.value : null;
  const box = (value, checked, text) =>
    h("label.item.row", {}, h("input", { type: "checkbox", value, checked }), h("span.clip", {}, text));
  const names = [...new Set([...available.slice(0, MAX_FIELDS), ...chosen])];
  fill(
    menu,
    box("", !chosen.length, "Choose automatically"),
    h("hr"),
    names.map((name) => box(name, chosen.includes(name), name)),
  );
  [...menu.querySelectorAll("input")].find((input) => input.value === focused)?.focus();
}

// The address holds the whole state, so that Back, reloading and sharing a link all work.

import { forget } from "./api.js";

const SOURCE = ["index", "file", "q"];
const OPTIONS = ["mode", "sample", "detail", "clusters", "scope", "period", "news", "digits", "model", "profile"];
const TEXTS = [...SOURCE, ...OPTIONS, "at", "folder"];
// `within` has the key of each cluster that was clustered again, outermost first, and `cuts` has the `detail` and
// `clusters` of the tree that it was in. `at` is the selected cluster.
const LISTS = ["field", "within", "cuts"];

/** Keys belong to one tree, so whatever makes another tree starts from its top. */
export const TOP = { within: [], at: "" };

/** Every option at its default. */
export const PLAIN = { ...TOP, ...Object.fromEntries(OPTIONS.map((name) => [name, ""])), field: [] };

export function readState() {
  const params = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...TEXTS.map((name) => [name, params.get(name) ?? ""]),
    ...LISTS.map((name) => [name, params.getAll(name)]),
  ]);
}

/** The state as it was this many levels down, before any deeper cluster was clustered again. */
export function atLevel(state, depth) {
  const [detail, clusters] = state.cuts[depth]?.split("-") ?? [state.detail, state.clusters];
  return { ...state, within: state.within.slice(0, depth), cuts: state.cuts.slice(0, depth), detail, clusters };
}

/** The changes that cluster one cluster again. Its tree has its own cut, so the outer trees stay as they are. */
export const inside = ({ within, cuts, detail, clusters }, key) => ({
  within: [...within, key],
  cuts: [...within, key].map((_, depth) => cuts[depth] ?? `${detail}-${clusters}`),
  detail: "",
  clusters: "",
  at: "",
});

export function addressOf(changes) {
  const state = changes.within ? atLevel(readState(), changes.within.length) : readState();
  const closed = "at" in changes && { folder: "" }; // an opened folder and a selected cluster take the same space
  const pairs = Object.entries({ ...state, ...closed, ...changes }).flatMap(([name, value]) =>
    [value]
      .flat()
      .filter(Boolean)
      .map((each) => [name, each]),
  );
  return `?${new URLSearchParams(pairs)}`;
}

/** Change the state and show it. */
export function go(changes, { replace = false } = {}) {
  const address = addressOf(changes);
  history[replace || address === addressOf({}) ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

export const refresh = () => go({});

export function retry() {
  forget();
  refresh();
}

/** The attributes of a link to another state. */
export function linkTo(changes) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  }
  return { href: addressOf(changes), onclick };
}

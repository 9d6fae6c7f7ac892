// The address holds the whole state, so that Back, reloading and sharing a link all work.

import { forget } from "./api.js";

const TEXTS = ["index", "file", "q", "mode", "sample", "detail", "scope", "digits", "profile", "at", "folder"];
// `within` has the key of each cluster that was clustered again, outermost first. `at` is the selected one.
const LISTS = ["field", "within"];

/** Keys belong to one tree, so whatever makes another tree starts from its top. */
export const TOP = { within: [], at: "" };

export function readState() {
  const params = new URLSearchParams(location.search);
  return Object.fromEntries([
    ...TEXTS.map((name) => [name, params.get(name) ?? ""]),
    ...LISTS.map((name) => [name, params.getAll(name)]),
  ]);
}

export function addressOf(changes) {
  const closed = "at" in changes && { folder: "" }; // an opened folder and a selected cluster take the same space
  const pairs = Object.entries({ ...readState(), ...closed, ...changes }).flatMap(([name, value]) =>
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

/** The state's options that a search and a file have in common. */
export function optionsOf(state) {
  const records = state.mode === "records";
  const detail = Number(state.detail); // from 1, the coarsest, to 9
  return {
    ...(records && { metric: "qgram", max_depth: 1 }),
    ...(records && state.digits && { mask_digits: true }),
    ...(!records && state.profile && { profile: state.profile }),
    ...(state.field.length && { fields: state.field }),
    ...(detail && (records ? { threshold: (10 - detail) / 10 } : { granularity: (detail + 2) / 5 })),
  };
}

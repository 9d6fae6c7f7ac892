// Shows whatever the address says, each time it changes.

import { failure, fileIsGone, nothingFound, welcome } from "./blanks.js";
import { byId, fill } from "./dom.js";
import { offerExports } from "./exports.js";
import { showFacets } from "./facets.js";
import { FileSource, opened } from "./file-source.js";
import { showFolders } from "./folders.js";
import { groupList, spellings } from "./groups.js";
import { showHeading } from "./heading.js";
import { hitList } from "./hits.js";
import { IndexSource } from "./index-source.js";
import { startMenus } from "./overlays.js";
import { firstState, startPicker } from "./picker.js";
import { go, readState } from "./state.js";
import { showFields, showOptions, startToolbar } from "./toolbar.js";
import { showMap } from "./treemap.js";

const main = byId("main");
let current;

async function show() {
  // Whatever the last state still waits for is called off, so a slow reply can't overwrite a newer one.
  current?.abort();
  current = new AbortController();
  const { signal } = current;
  const state = readState();
  showOptions(state);
  main.ariaBusy = "true";
  main.dataset.awaits = "tree";
  try {
    await (state.index || state.file ? explore(state, signal) : begin(signal));
  } catch (error) {
    if (!signal.aborted) failure(error, state);
  }
  if (signal.aborted) return;
  main.ariaBusy = "false";
  main.dataset.awaits = "";
}

async function begin(signal) {
  const first = await firstState(signal);
  if (first) go(first, { replace: true });
  else welcome();
}

async function explore(state, signal) {
  if (state.file && !opened.has(state.file)) return fileIsGone(state.file);
  const source = await (state.file ? FileSource.open(state.file, signal) : IndexSource.open(state.index, signal));
  signal.throwIfAborted();
  showFields(state.field, source.fields);
  const view = await descend(state, source, signal);
  signal.throwIfAborted();
  if (!view.root.count && !view.root.problem) return nothingFound(view);

  if (main.dataset.shows !== "tree") fill(byId("list"));
  Object.assign(main.dataset, { shows: "tree", awaits: "hits" });
  showFacets(view);
  showHeading(view);
  showMap(view.node);
  offerExports(view);
  const [list] = await Promise.all([listFor(view)(view, signal), showFolders(view, signal)]);
  signal.throwIfAborted();
  fill(byId("list"), list);
  byId("results").scrollTop = 0;
}

/** Cluster, then cluster again inside each key of `state.within`. Keys are repeatable, so this also follows a link. */
async function descend(state, source, signal) {
  const above = [];
  let root = await source.tree(state, above, signal);
  for (const key of state.within) {
    if (!root.byKey.has(key)) break;
    above.push(root.byKey.get(key));
    root = await source.tree(state, above, signal);
  }
  const lost = state.within[above.length] ?? (root.byKey.has(state.at) ? null : state.at);
  return {
    state: { ...state, within: state.within.slice(0, above.length) },
    source,
    above,
    root,
    node: lost ? root : root.byKey.get(state.at),
    note: lost && `The tree has changed, and no longer has “${lost.trim()}”.`,
  };
}

function listFor({ root, node }) {
  if (!root.records || node.isOther || !root.clusters.length) return hitList;
  return node === root ? groupList : spellings;
}

startMenus();
startPicker();
startToolbar();
addEventListener("popstate", show);
show();

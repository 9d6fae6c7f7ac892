// Shows whatever the address says, each time it changes.

import { failure, fileIsGone, nothingFound, welcome } from "./blanks.js";
import { byId, fill } from "./dom.js";
import { offerExports } from "./exports.js";
import { showFacets, showTrends } from "./facets.js";
import { FileSource, opened } from "./file-source.js";
import { showTicked } from "./filing.js";
import { showFolders } from "./folders.js";
import { groupList, spellings } from "./groups.js";
import { showHeading } from "./heading.js";
import { hitList } from "./hits.js";
import { IndexSource } from "./index-source.js";
import { filingList } from "./open-folder.js";
import { startMenus } from "./overlays.js";
import { leaveList, showList } from "./paging.js";
import { firstState, startPicker } from "./picker.js";
import { profileNames, readProfile } from "./profiles.js";
import { atLevel, go, readState } from "./state.js";
import { stored } from "./storage.js";
import { addTrends } from "./time.js";
import { showDates, showFields, showOptions, startToolbar } from "./toolbar.js";
import { showMap } from "./treemap.js";

const main = byId("main");
let current;

async function show(event) {
  // Whatever the last state still waits for is called off, so a slow reply can't overwrite a newer one.
  current?.abort();
  current = new AbortController();
  const { signal } = current;
  const state = readState();
  const place = leaveList(event?.isTrusted); // the events that `go` sends are not trusted
  showOptions(state);
  main.ariaBusy = "true";
  main.dataset.awaits = "tree";
  try {
    await (state.index || state.file ? explore(state, place, signal) : begin(signal));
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

async function explore(state, place, signal) {
  if (state.file && !opened.has(state.file)) return fileIsGone(state.file);
  const source = await (state.file ? FileSource.open(state.file, signal) : IndexSource.open(state.index, signal));
  signal.throwIfAborted();
  showFields(state.field, source.fields);
  showDates(source.dates);
  if (!source.fields.length && (await source.isEmpty(signal))) return nothingFound({ state, source }, true);
  const [found, folders] = await Promise.all([descend(state, source, signal), profileOf(state)]);
  const view = { ...found, ...folders, place };
  signal.throwIfAborted();
  if (!view.root.count && !view.root.problem) {
    const isEmpty = !(state.q || state.period) || (await source.isEmpty(signal));
    return nothingFound(view, isEmpty);
  }

  if (main.dataset.shows !== "tree") fill(byId("list"));
  Object.assign(main.dataset, { shows: "tree", awaits: "hits" });
  showFacets(view);
  showHeading(view);
  showMap(view.node);
  offerExports(view);
  showTicked(view);
  await Promise.all([showHits(view, signal), showFolders(view, signal), addTrends(view, signal).then(showTrends)]);
}

async function showHits(view, signal) {
  const list = await listFor(view)(view, signal);
  signal.throwIfAborted();
  showList(list, view.place);
  main.dataset.awaits = "";
}

/** A profile that can't be read doesn't cost the search its hits. */
async function profileOf({ profile }) {
  try {
    return { profile: profile ? await readProfile(profile) : null };
  } catch (profileProblem) {
    return { profileProblem };
  }
}

/** Cluster, then cluster again inside each key of `state.within`. Keys are repeatable, so this also follows a link. */
async function descend(state, source, signal) {
  const above = [];
  let root = await source.tree(atLevel(state, 0), above, signal);
  for (const key of state.within) {
    if (!root.byKey.has(key)) break;
    above.push(root.byKey.get(key));
    root = await source.tree(atLevel(state, above.length), above, signal);
  }
  const lost = state.within[above.length] ?? (root.byKey.has(state.at) ? null : state.at);
  return {
    state: atLevel(state, above.length),
    source,
    above,
    root,
    node: lost ? root : root.byKey.get(state.at),
    note: lost && `The tree has changed, and no longer has “${lost.trim()}”.`,
  };
}

function listFor({ state, root, node }) {
  if (state.folder) return filingList;
  if (!root.mode.hasSpellings || node.isOther || !root.clusters.length) return hitList;
  return node === root ? groupList : spellings;
}

/** Go on with the profile of the last visit, unless the address names one, or a place in a tree that has none. */
async function resume() {
  const { profile, at, within } = readState();
  const last = stored("profile");
  const wanted = last && !profile && !at && !within.length;
  if (wanted && (await profileNames().catch(() => [])).includes(last)) go({ profile: last }, { replace: true });
  else show();
}

history.scrollRestoration = "manual";
startMenus();
startPicker();
startToolbar();
addEventListener("popstate", show);
resume();

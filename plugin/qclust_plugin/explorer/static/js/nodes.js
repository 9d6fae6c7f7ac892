// One shape of tree for searches and files.
//
// A node is {key, label, terms, count, folder, children, members}. `members` holds the keys of its documents, most
// typical first; it is null where only the engine knows them. The root also has the reply's figures.

import { soughtWords } from "./query.js";

const FIRST_HUE = 262;
const HUE_STEP = 137.5; // the golden angle keeps neighbours apart, however many there are
const OTHER = " other"; // no label starts with a space

/** Join the clusters under a root, and give each its parent and hue. */
export function plant(facts, clusters, other, mode) {
  clusters.forEach((node, place) => (node.hue = (FIRST_HUE + place * HUE_STEP) % 360));
  const rest = {
    key: OTHER,
    label: mode.otherLabel,
    terms: [],
    children: [],
    isOther: true,
    ...other,
  };
  const root = { key: "", terms: [], children: other.count ? [...clusters, rest] : clusters, ...facts };
  Object.assign(root, { clusters, mode, byKey: new Map(), homes: new Map() });
  for (const node of walk(root)) {
    root.byKey.set(node.key, node);
    if (node !== root && !node.isOther) node.members?.forEach((member) => root.homes.set(member, node));
    for (const child of node.children) Object.assign(child, { parent: node, hue: child.hue ?? node.hue });
  }
  return root;
}

/** A node and its descendants, parents first. */
export function* walk(node) {
  yield node;
  for (const child of node.children) yield* walk(child);
}

/** The nodes from the top level down to this one. */
export const pathTo = (node) => (node.parent ? [...pathTo(node.parent), node] : []);

/** The words that a level's labels should leave out: the search's, and those of the clusters that it is inside. */
export const wordsAbove = (state, above) =>
  [...soughtWords(state.q), ...above.filter((node) => !node.isOther).map((node) => node.label)].join(" ").trim();

/** The attributes that colour an element like its cluster. */
export const tint = (node) => ({ "--hue": node.hue ?? FIRST_HUE, "--chroma": node.isOther ? 0 : 1 });

// Filing among the hits: ticking them, the button that files, and the mark of a hit's folder.

import { button, byId, counted, fill, h, icon } from "./dom.js";
import { askToFile, askToUnfile } from "./folder-dialogs.js";
import { pathTo } from "./nodes.js";
import { addressKey } from "./profiles.js";
import { linkTo } from "./state.js";

const ticked = new Map(); // the hits' addresses, by key. They outlast a change of cluster or search, but not of index.
let tickedIn;

const takesFilings = ({ state, root }) => !state.file && root.mode.hasFolders;

export function clusterFilingButton(view) {
  const isCluster = view.node.parent && !view.node.isOther;
  const onclick = () => askToFile(view, []);
  return takesFilings(view) && isCluster && button("File this cluster…", onclick, "folder", "button.filing");
}

export function tickBox(hit, view) {
  const onchange = ({ target }) => {
    if (target.checked) ticked.set(hit.key, hit.address);
    else ticked.delete(hit.key);
    showTicked(view);
  };
  const attributes = { type: "checkbox", "aria-label": `Select ${hit.place}`, checked: ticked.has(hit.key), onchange };
  return takesFilings(view) && h("input.filing", attributes);
}

/** The bar that floats over the hits while any are ticked. */
export function showTicked(view) {
  if (view.state.index !== tickedIn) ticked.clear();
  tickedIn = view.state.index;
  const clear = () => {
    ticked.clear();
    for (const box of document.querySelectorAll(".hit > input")) box.checked = false;
    fill(byId("ticked"));
  };
  const file = async () => (await askToFile(view, [...ticked.values()])) && clear();
  const buttons = [
    button(`File ${counted(ticked.size, "hit")}…`, file, "folder", "button.primary"),
    button("Clear", clear),
  ];
  fill(byId("ticked"), takesFilings(view) && ticked.size > 0 && buttons);
}

/** Says whether the user filed a hit, or qclust only guessed its folder. */
export function folderMark(hit, { profile, root, node }) {
  const filing = hit.address && profile?.filings.get(addressKey(hit.address));
  if (filing) return filedMark(filing);
  const guess = pathTo(root.homes.get(hit.key) ?? node).findLast((each) => each.folder);
  return guess && h("span.guessed.clip", { title: "It resembles what you filed there" }, `Guessed: ${guess.folder}`);
}

export const filedMark = (filing) => [
  h(
    "a.chip.filed",
    linkTo({ at: "", folder: filing.folder }),
    icon("folder"),
    h("span.clip", {}, `Filed in ${filing.folder}`),
  ),
  button("Unfile…", () => askToUnfile(filing), null, "link"),
];

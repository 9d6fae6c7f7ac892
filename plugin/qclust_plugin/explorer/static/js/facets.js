// The tree beside the hits. It follows the ARIA tree pattern: one tab stop, and the arrow keys within.

import { byId, counted, fill, h, icon, number } from "./dom.js";
import { pathTo, tint } from "./nodes.js";
import { go } from "./state.js";

const PAGE = 100; // siblings listed at a time
const FIRST_ROWS = 18;

const tree = byId("tree");
const rows = new Map(); // each listed element's node
let view;

export function showFacets(shown) {
  view = shown;
  const { root, node, state, source } = view;
  unfoldToFill(root);
  for (const each of pathTo(node)) each.isOpen = true;
  draw();
  tree.querySelector('[aria-selected="true"]')?.scrollIntoView({ block: "nearest", container: "nearest" });
  fill(byId("tally"), number(root.clusters.length));
  const sample = `a sample of ${counted(root.sampled ?? 0, source.noun)}`;
  const basis = state.scope
    ? `Found in ${sample}, then counted in all. A hit may be in several.`
    : `Counts are of ${sample}.`;
  fill(byId("basis"), root.sampled < root.count && root.clusters.length > 0 && basis);
}

/** Open the largest clusters of a new tree, as far as there is room. */
function unfoldToFill(root) {
  let room = FIRST_ROWS - root.children.length;
  for (const node of root.clusters) node.isOpen ??= (room -= node.children.length) >= 0;
}

function draw(focused = rows.get(document.activeElement)) {
  rows.clear();
  fill(tree, row(view.root, 1), branch(view.root, 1));
  const elementOf = (wanted) => [...rows].find(([, node]) => node === wanted)?.[0];
  // The selected cluster is the tab stop or, while it is folded away, the nearest one above it.
  [view.root, ...pathTo(view.node)].map(elementOf).findLast(Boolean).tabIndex = 0;
  if (focused) elementOf(focused)?.focus();
}

function branch(parent, level) {
  const limit = Math.max(
    parent.listed ?? PAGE,
    parent.children.findIndex((child) => child === view.node && !child.isOther) + 1,
  );
  const listed = parent.children.filter((child, place) => place < limit || child.isOther);
  const rest = parent.children.length - listed.length;
  const more = () => {
    parent.listed = limit + PAGE;
    draw(parent.children[limit]);
  };
  return [
    listed.map((node) => [row(node, level), node.isOpen && branch(node, level + 1)]),
    rest > 0 && h("div.facet.more", { role: "treeitem", tabindex: -1, onclick: more }, `${number(rest)} more…`),
  ];
}

function row(node, level) {
  const { root, above, source } = view;
  const opens = node !== root && node.children.length > 0;
  const label = node === root ? `All ${above.length ? "of these" : `${source.noun}s`}` : node.label;
  const twist = (event) => {
    event.stopPropagation();
    toggle(node);
  };
  const element = h(
    node.folder ? "div.facet.known" : "div.facet",
    {
      role: "treeitem",
      tabindex: -1,
      title: node.folder ? `Your folder ${node.folder}` : label,
      "aria-level": level,
      "aria-selected": node === view.node && !view.state.folder,
      "aria-expanded": opens ? Boolean(node.isOpen) : null,
      "--level": level - 1,
      ...tint(node),
      onclick: () => go({ at: node.key }),
    },
    h("span.twist", opens ? { onclick: twist } : {}, opens && icon("right")),
    node !== root && (node.folder ? icon("folder") : h("span.swatch")),
    h("span.name.clip", { dir: "auto" }, label),
    node.badge && h("span.news", {}, node.badge),
    trend(node),
    h("span.count", {}, number(node.count)),
  );
  rows.set(element, node);
  return element;
}

function trend({ trend: counts }) {
  const bar = (count) => h("i", { "--share": count / Math.max(1, ...counts) });
  return h("span.trend", { title: counts && `Over time: ${counts.map(number).join(", ")}` }, counts?.map(bar));
}

/** Trends come after the tree. They go into its rows as they stand, so that a click under way isn't lost. */
export function showTrends() {
  for (const [element, node] of rows) element.querySelector(".trend").replaceWith(trend(node));
}

function toggle(node) {
  node.isOpen = !node.isOpen;
  draw(node);
}

tree.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const node = rows.get(target);
  const expanded = target.getAttribute("aria-expanded");
  const action = {
    ArrowDown: () => target.nextElementSibling?.focus(),
    ArrowUp: () => target.previousElementSibling?.focus(),
    Home: () => tree.firstElementChild.focus(),
    End: () => tree.lastElementChild.focus(),
    ArrowRight: () => (expanded === "false" ? toggle(node) : expanded && target.nextElementSibling.focus()),
    ArrowLeft: () => (expanded === "true" ? toggle(node) : node?.parent && draw(node.parent)),
    Enter: () => target.click(),
    " ": () => target.click(),
  }[key];
  if (!action || event.altKey || event.metaKey) return;
  event.preventDefault();
  action();
});

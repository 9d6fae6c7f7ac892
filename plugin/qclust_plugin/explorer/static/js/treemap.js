// The map: nested tiles whose areas are the counts. It zooms into the selected cluster.
// It shows nothing that the tree of facets doesn't, so it is hidden from keyboards and screen readers.

import { byId, fill, h, icon, number } from "./dom.js";
import { pathTo, tint } from "./nodes.js";
import { squarify, sum } from "./squarify.js";
import { go } from "./state.js";

const GAP = 3;
const PADDING = 5;
const HEADER = 27;
const LEVELS = 2; // on show at a time
const MIN_AREA = 3600; // of a tile with room for a label
const MAX_TILES = 48; // side by side; smaller ones couldn't be read or hit

const map = byId("map");
let tiles = new Map(); // by node. They are kept from one drawing to the next, so that they glide to their places.
let selected;

export function showMap(node) {
  selected = node;
  const zoomed = node.children.length ? node : (node.parent ?? node);
  const shown = drawable(zoomed);
  const hidden = zoomed.children.filter((child) => !child.isOther).length > MAX_TILES;
  fill(byId("zoomed"), hidden ? `Map of the ${MAX_TILES} largest` : "Map");
  Object.assign(byId("zoom-out"), { hidden: !zoomed.parent, onclick: () => go({ at: zoomed.parent.key }) });

  if (!map.clientHeight) return; // it is out of sight, and will be drawn when it is given a size
  const before = tiles;
  tiles = new Map();
  const box = { x: -GAP / 2, y: -GAP / 2, width: map.clientWidth + GAP, height: map.clientHeight + GAP };
  for (const [each, place, depth, isOpen] of layOut(zoomed.parent ? [zoomed] : shown, 0, box, 0)) {
    const tile = before.get(each) ?? map.appendChild(tileOf(each));
    tiles.set(each, tile);
    move(tile, place, depth);
    tile.classList.toggle("open", isOpen);
    tile.classList.toggle("selected", each === node && each !== zoomed);
  }
  for (const [each, tile] of before) if (!tiles.has(each)) tile.remove();
}

new ResizeObserver(() => selected && showMap(selected)).observe(map);

// Most records often have no duplicate. Their tile is left out, since it would crowd out the groups.
const drawable = (node) =>
  node.children.filter((child) => !(node.mode?.hasSpellings && child.isOther)).slice(0, MAX_TILES);

/** Yields each node that fits, with its place. `spare` is room for a parent's members that are in no child. */
function* layOut(nodes, spare, box, depth) {
  const counted = nodes.filter((node) => node.count).sort((a, b) => b.count - a.count);
  const places = squarify([...counted.map((node) => node.count), ...(spare > 0 ? [spare] : [])], box);
  for (const [at, node] of counted.entries()) {
    const { x, y, width, height } = places[at];
    const inner = { x: x + PADDING, y: y + HEADER, width: width - 2 * PADDING, height: height - HEADER - PADDING };
    const children = drawable(node);
    // Open a tile only if most of its children will have room for their labels.
    const isOpen =
      depth + 1 < LEVELS &&
      children.length > 0 &&
      inner.width > 90 &&
      inner.height > 44 &&
      (inner.width * inner.height) / children.length > MIN_AREA;
    yield [node, places[at], depth, isOpen];
    if (isOpen) yield* layOut(children, node.count - sum(children.map((child) => child.count)), inner, depth + 1);
  }
}

function tileOf(node) {
  const title = `${pathTo(node)
    .map((each) => each.label)
    .join(" › ")} (${number(node.count)})`;
  const onclick = () => go({ at: node === selected ? node.parent.key : node.key });
  return h(
    node.folder ? "div.tile.known" : node.isOther ? "div.tile.other" : "div.tile",
    { title, onclick, ...tint(node) },
    h("span.name", { dir: "auto" }, node.folder && icon("folder"), node.label),
    h("span.count", {}, number(node.count)),
  );
}

function move(tile, { x, y, width, height }, depth) {
  const label = tile.firstChild.textContent;
  const longest = Math.min(16, Math.max(...label.split(/\s/).map((word) => word.length)));
  const fitting = Math.min(
    Math.sqrt((width * height) / Math.max(72, 2.5 * label.length)),
    (width - 16) / (0.58 * longest),
  );
  const size = Math.max(10.5, Math.min(19, fitting));
  const lines = Math.floor((height - 12) / (size * 1.2));
  const pixels = { left: x + GAP / 2, top: y + GAP / 2, width: width - GAP, height: height - GAP, "--size": size };
  for (const [name, value] of Object.entries(pixels)) tile.style.setProperty(name, `${Math.max(0, value)}px`);
  tile.style.setProperty("--depth", depth);
  tile.style.setProperty("--lines", Math.max(1, Math.min(4, lines - 1)));
  tile.dataset.room = width < 46 || lines < 1 ? "none" : lines < 2 ? "name" : "all";
}

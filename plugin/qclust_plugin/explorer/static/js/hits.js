// The list of hits, a page at a time.

import { summarize } from "./documents.js";
import { fill, h, icon } from "./dom.js";
import { folderMark, tickBox } from "./filing.js";
import { marker } from "./marks.js";
import { pathTo, tint } from "./nodes.js";
import { paged } from "./paging.js";
import { linkTo } from "./state.js";

const MAX_VALUE = 2000;

export function hitList(view, signal) {
  const { source, root, node, place } = view;
  const page = async (from, size) => (await source.hits(root, node, from, size, signal)).map((hit) => card(hit, view));
  return paged("ol.hits", page, { total: node.count, limit: Math.min(node.count, source.maxListed), place, signal });
}

function card(hit, view) {
  const { state, root, node } = view;
  const { values, title, body, facts } = summarize(hit, root.fields);
  // The hit's cluster one level below the selected one, if it is in any.
  const home = pathTo(root.homes.get(hit.key) ?? node)[pathTo(node).length] ?? node;
  const reason = node === root ? home : node;
  const mark = marker(reason.parent && !reason.isOther ? [reason.label, ...reason.terms] : [], state.q);
  const fields = h("dl.source", { hidden: true });
  const unfold = ({ currentTarget }) => {
    fill(
      fields,
      [...values].map(([path, text]) => [h("dt", {}, path), h("dd", { dir: "auto" }, cut(text))]),
    );
    fields.hidden = !fields.hidden;
    currentTarget.ariaExpanded = !fields.hidden;
  };
  return h(
    "li.hit",
    tint(reason),
    tickBox(hit, view),
    title && h("h3", { dir: "auto" }, mark(title)),
    body && h("p", { dir: "auto" }, mark(body)),
    h(
      "div.meta",
      {},
      home !== node && !home.folder && chip(home),
      folderMark(hit, view),
      h(
        "button.place",
        { onclick: unfold, "aria-expanded": false, title: "Show every field" },
        h("span.clip", {}, hit.place),
        icon("down"),
      ),
      facts.map((path) => h("span.clip", {}, `${path}: ${values.get(path)}`)),
    ),
    fields,
  );
}

/** A link to a hit's own cluster. */
function chip(home) {
  const attributes = { ...linkTo({ at: home.key }), ...tint(home) };
  return h("a.chip", attributes, h("span.swatch"), h("span.clip", { dir: "auto" }, home.label));
}

export const cut = (text) => (text.length > MAX_VALUE ? `${text.slice(0, MAX_VALUE)}…` : text);

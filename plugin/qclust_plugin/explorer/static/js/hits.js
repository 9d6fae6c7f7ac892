// The list of hits, a page at a time.

import { summarize } from "./documents.js";
import { fill, h, icon } from "./dom.js";
import { folderMark, tickBox } from "./filing.js";
import { marker } from "./marks.js";
import { pathTo, tint } from "./nodes.js";
import { paged } from "./paging.js";
import { soughtWords } from "./query.js";
import { linkTo } from "./state.js";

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
  const mark = marker(reason.parent && !reason.isOther ? [reason.label, ...reason.terms] : [], soughtWords(state.q));
  const fields = h("dl.source", { hidden: true });
  const opener = h(
    "button.place",
    { onclick: unfold, "aria-expanded": false, title: "Show every field" },
    h("span.clip", {}, hit.place),
    icon("down"),
  );

  function unfold() {
    const rows = [...values].map(([path, text]) => [h("dt", {}, path), h("dd", { dir: "auto" }, text)]);
    fill(fields, rows).hidden = !fields.hidden;
    opener.ariaExpanded = !fields.hidden;
  }

  // A click anywhere on the hit opens it, unless it is on a control or selects text.
  const onclick = ({ target }) => !target.closest("a, button, input, dl") && getSelection().isCollapsed && unfold();
  return h(
    "li.hit.opens",
    { onclick, ...tint(reason) },
    tickBox(hit, view),
    title && h("h3", { dir: "auto" }, mark(title)),
    body && h("p", { dir: "auto" }, mark(body)),
    h(
      "div.meta",
      {},
      home !== node && !home.folder && chip(home),
      folderMark(hit, view),
      opener,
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

// The list of hits, a page at a time.

import { summarize } from "./documents.js";
import { button, fill, h, icon, number } from "./dom.js";
import { pickBox } from "./folders.js";
import { marker } from "./marks.js";
import { pathTo, tint } from "./nodes.js";
import { toast } from "./overlays.js";
import { linkTo } from "./state.js";

const PAGE = 20;
const MAX_LISTED = 10_000; // the engine's result window
const MAX_VALUE = 2000;

export async function hitList(view, signal) {
  const { source, root, node } = view;
  const page = async (from) => (await source.hits(root, node, from, PAGE, signal)).map((hit) => card(hit, view));
  return paged("ol.hits", Math.min(node.count, MAX_LISTED), page, signal);
}

/** A list of the items that `page(from)` gives, with a button for more until there are `total`. */
export async function paged(selector, total, page, signal) {
  const list = h(selector);
  const more = button("", () => extend().catch((error) => signal.aborted || toast(error.message)), null, "button.more");

  async function extend() {
    if (more.ariaBusy) return;
    more.ariaBusy = "true";
    const items = await page(list.children.length).finally(() => (more.ariaBusy = null));
    list.append(...items);
    more.hidden = !items.length || list.children.length >= total;
    fill(more, `Show more (${number(list.children.length)} of ${number(total)})`);
  }

  await extend();
  return [list, more];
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
    pickBox(hit, view),
    title && h("h3", { dir: "auto" }, mark(title)),
    body && h("p", { dir: "auto" }, mark(body)),
    h(
      "div.meta",
      {},
      home !== node && chip(home),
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
  return h(
    "a.chip",
    attributes,
    home.folder ? icon("folder") : h("span.swatch"),
    h("span.clip", { dir: "auto" }, home.label),
  );
}

export const cut = (text) => (text.length > MAX_VALUE ? `${text.slice(0, MAX_VALUE)}…` : text);

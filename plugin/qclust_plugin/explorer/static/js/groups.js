// Records: each group is one row, which opens to show its spellings.

import { leaves, readPaths } from "./documents.js";
import { button, counted, fill, h, icon, number } from "./dom.js";
import { differences } from "./marks.js";
import { tint } from "./nodes.js";
import { toast } from "./overlays.js";
import { paged } from "./paging.js";

const FIRST_COMPARED = 200; // records that are read for a group's spellings, until the user asks for all
const MAX_SPELLING = 2000; // characters

export function groupList(view, signal) {
  const groups = view.root.clusters;
  const item = (node) => h("li", {}, group(node, view, signal));
  const page = async (from, size) => groups.slice(from, from + size).map(item);
  return paged("ol.groups", page, { total: groups.length, place: view.place, signal });
}

function group(node, view, signal) {
  const body = h("div");
  async function ontoggle({ target }) {
    if (!target.open || body.querySelector(".spellings")) return;
    fill(body, h("p.hint", {}, "Loading…"));
    fill(body, await spellings({ ...view, node }, signal).catch((error) => h("p.problem", {}, error.message)));
  }
  const name = h("span.name", { dir: "auto" }, node.label);
  return h(
    "details.group",
    { ontoggle, ...tint(node) },
    h("summary", {}, icon("right"), name, h("span.badge", {}, number(node.count))),
    body,
  );
}

/** A group's distinct spellings, commonest first, with what sets the others apart marked. */
export async function spellings(view, signal, size = FIRST_COMPARED) {
  const { source, root, node } = view;
  const hits = await source.hits(root, node, 0, size, signal);
  const spelt = ({ doc }) => {
    const values = leaves(doc);
    const text = readPaths(values, root.fields)
      .map((path) => values.get(path))
      .join(" · ");
    return text.length > MAX_SPELLING ? `${text.slice(0, MAX_SPELLING)}…` : text;
  };
  const ways = [...Map.groupBy(hits, spelt)].sort(([, a], [, b]) => b.length - a.length);
  const among = size < node.count && ` in the first ${number(size)} of ${counted(node.count, source.noun)}. `;
  const most = Math.min(node.count, source.maxListed);
  const readAll = () =>
    spellings(view, signal, most).then(
      (all) => hint.parentElement && fill(hint.parentElement, all),
      (error) => signal.aborted || toast(error.message),
    );
  const more = size < most && button(`Compare ${number(most)}`, readAll, null, "link");
  const hint = h("p.hint", {}, counted(ways.length, "spelling"), among, more);
  const row = ([text, same]) => {
    const places =
      same
        .slice(0, 3)
        .map((hit) => hit.place)
        .join(", ") + (same.length > 3 ? ", …" : "");
    const spelling = h("p", { dir: "auto" }, differences(text, ways[0][0]));
    return h(
      "li",
      {},
      h("span.times", {}, `${number(same.length)}×`),
      h("div", {}, spelling, h("div.meta.clip", {}, places)),
    );
  };
  return [hint, h("ol.spellings", tint(node), ways.map(row))];
}

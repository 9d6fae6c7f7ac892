// Records: each group is one row, which opens to show its spellings.

import { leaves, readPaths } from "./documents.js";
import { counted, fill, h, icon, number } from "./dom.js";
import { cut } from "./hits.js";
import { differences } from "./marks.js";
import { tint } from "./nodes.js";
import { paged } from "./paging.js";

const MAX_COMPARED = 200; // records read for a group's spellings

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
export async function spellings({ source, root, node }, signal) {
  const hits = await source.hits(root, node, 0, MAX_COMPARED, signal);
  const spelt = ({ doc }) => {
    const values = leaves(doc);
    return cut(
      readPaths(values, root.fields)
        .map((path) => values.get(path))
        .join(" · "),
    );
  };
  const ways = [...Map.groupBy(hits, spelt)].sort(([, a], [, b]) => b.length - a.length);
  const among = hits.length < node.count ? ` in the first ${counted(hits.length, source.noun)}` : "";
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
  return [h("p.hint", {}, counted(ways.length, "spelling") + among), h("ol.spellings", tint(node), ways.map(row))];
}

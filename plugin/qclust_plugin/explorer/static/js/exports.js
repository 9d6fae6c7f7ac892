// Taking a tree away: as a file, or as the request that made it.

import { ROOT, send } from "./api.js";
import { byId, counted, fill, h, number } from "./dom.js";
import { pathTo } from "./nodes.js";
import { ask, toast } from "./overlays.js";
import { atLevel } from "./state.js";

export function offerExports(view) {
  const isCounted = Boolean(view.state.scope && view.state.index);
  const extents = isCounted ? [] : extentsOf(view);
  const choice = ({ label, size }, value) =>
    h(
      "label.item.row",
      {},
      h("input", { type: "radio", name: "extent", value, checked: value === 0 }),
      h("span", {}, label, h("small", {}, size)),
    );
  fill(byId("extents"), extents.map(choice));
  byId("uncounted").hidden = !isCounted;
  for (const item of byId("exports").querySelectorAll("[data-unique]")) item.hidden = !view.root.mode.hasSpellings;
  byId("curl").onclick = () => showCurl(view);
  for (const item of byId("exports").querySelectorAll("button")) {
    item.disabled = isCounted && item.value !== "json";
    item.onclick = async () => {
      const extent = extents[byId("extents").querySelector(":checked")?.value];
      byId("exports").hidePopover();
      toast("Preparing the export…");
      try {
        const unique = "unique" in item.dataset;
        const stem = view.state.file.replace(/\.\w+$/, "") || view.source.name;
        const name = `${stem}-${unique ? "clean" : "clusters"}.${item.value}`;
        save(extent ? await exported(await extent.view(), item.value, unique) : asJson(view.root.found), name);
        toast(`Exported ${name}`, extent && ` (${unique ? "from " : ""}${extent.size})`);
      } catch (error) {
        toast(`The export failed. ${error.message}`);
      }
    };
  }
}

/** What can be exported, the narrowest first. Each has a `view`, whose `node` holds its documents. */
function extentsOf(view) {
  const { state, source, root, node, above } = view;
  const isNarrowed = Boolean(state.q || above.length);
  const everything = async () => {
    const whole = { ...atLevel(state, 0), q: "" };
    const tree = await source.tree(whole, []);
    return { state: whole, source, above: [], root: tree, node: tree };
  };
  return [
    node !== root && { label: `Only “${node.label}”`, size: counted(node.count, source.noun), view: () => view },
    {
      label: isNarrowed ? "All these results" : `All of ${source.name}`,
      size: sampleNote(root) || counted(root.count, source.noun),
      view: () => ({ ...view, node: root }),
    },
    state.file &&
      isNarrowed && {
        label: "The whole file",
        size: `${counted(source.rows.length, "row")}, clustered anew`,
        view: everything,
      },
  ].filter(Boolean);
}

/** A node's documents, with their part of the tree in the library's shape. */
async function exported({ state, source, root, node, above }, format, unique) {
  const hits = await source.documents(node.members ?? node.children.flatMap((child) => child.members));
  const rowOf = new Map(hits.map((hit, row) => [hit.key, row]));
  const rows = ({ members }) => members.map((key) => rowOf.get(key)).filter((row) => row !== undefined);
  const clusters = (nodes) =>
    nodes
      .map((each) => {
        const { label, terms, folder = null } = each;
        const likeness = each.likeness?.filter((_, place) => rowOf.has(each.members[place])) ?? [];
        return { label, terms, members: rows(each), likeness, children: clusters(each.children), folder };
      })
      .filter((cluster) => cluster.members.length);
  const other = root.children.filter((child) => child.isOther).flatMap(rows);
  const steps = [source.name, state.q && `“${state.q}”`, ...[...above, ...pathTo(node)].map(({ label }) => label)];
  const body = {
    title: steps.filter(Boolean).join(" › ") + (sampleNote(root) && ` (from ${sampleNote(root)})`),
    tree: { clusters: clusters(root.clusters), other, fields: root.fields },
    docs: hits.map((hit) => hit.doc),
    ids: hits.some((hit) => hit.id) ? hits.map((hit) => hit.id) : undefined,
    columns: source.columns,
  };
  if (format === "json") return asJson(body);
  Object.assign(body, source.appearance?.(hits.length), { unique });
  return send({ path: `_qclust/export?format=${format}`, body });
}

const sampleNote = ({ sampled, count }) =>
  sampled < count ? `a sample of ${number(sampled)} of ${number(count)} hits` : "";

const asJson = (value) => new Blob([JSON.stringify(value, null, 2)], { type: "application/json" });

function save(blob, download) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Indented, but with each list of plain values on one line. */
const readable = (body) =>
  JSON.stringify(body, null, 2).replace(/\[\n[^[{]*?\n *\]/g, (list) => list.replace(/\n */g, " "));

function showCurl({ state, root }) {
  const { path, body } = root.request;
  const json = state.file ? JSON.stringify(body) : readable(body);
  // A long body goes through standard input, since a system limits the length of a program's arguments.
  const start = `curl ${quoted(ROOT + path)} \\\n  -H 'Content-Type: application/json' \\\n `;
  const command =
    json.length > 50_000 ? `${start} --data-binary @- <<'JSON'\n${json}\nJSON` : `${start} -d ${quoted(json)}`;
  const code = h("pre.code", { tabindex: 0 }, command);
  const hint = h("p.hint", {}, "This request made the tree. Add -u NAME if the engine asks for a password.");
  async function submit() {
    getSelection().selectAllChildren(code);
    if (!navigator.clipboard)
      throw new Error("Only an HTTPS page may copy. The text is selected, so press Ctrl+C or ⌘C.");
    await navigator.clipboard.writeText(command);
    toast("Copied");
  }
  ask("The request", [hint, code], async () => ({ action: "Copy", submit }));
}

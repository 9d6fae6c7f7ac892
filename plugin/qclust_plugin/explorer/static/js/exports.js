// Taking a tree away: as a file, or as the request that made it.

import { ROOT, send } from "./api.js";
import { byId, h, number } from "./dom.js";
import { ask, toast } from "./overlays.js";

export function offerExports(view) {
  const isCounted = Boolean(view.state.scope && view.state.index);
  byId("uncounted").hidden = !isCounted;
  byId("curl").onclick = () => showCurl(view);
  for (const item of byId("exports").querySelectorAll("button")) {
    item.disabled = isCounted && item.value !== "json";
    item.onclick = async () => {
      byId("exports").hidePopover();
      toast("Preparing the export…");
      try {
        const name = `${view.state.file.replace(/\.\w+$/, "") || view.source.name}-clusters.${item.value}`;
        save(isCounted ? asJson(view.root.found) : await exported(view, item.value), name);
        toast(`Exported ${name}${isCounted ? "" : sampleNote(view.root)}`);
      } catch (error) {
        toast(`The export failed. ${error.message}`);
      }
    };
  }
}

/** The tree in the library's shape, with its documents. */
async function exported({ state, source, root, above }, format) {
  const hits = await source.documents(root.members ?? root.children.flatMap((node) => node.members));
  const rowOf = new Map(hits.map((hit, row) => [hit.key, row]));
  const rows = (node) => node.members.map((key) => rowOf.get(key)).filter((row) => row !== undefined);
  const clusters = (nodes) =>
    nodes
      .map((node) => {
        const { label, terms, folder = null, likeness = [] } = node;
        return { label, terms, members: rows(node), likeness, children: clusters(node.children), folder };
      })
      .filter((cluster) => cluster.members.length);
  const other = root.children.filter((node) => node.isOther).flatMap(rows);
  const steps = [source.name, state.q && `“${state.q}”`, ...above.map((node) => node.label)];
  const body = {
    title: steps.filter(Boolean).join(" › ") + sampleNote(root),
    tree: { clusters: clusters(root.clusters), other, fields: root.fields },
    docs: hits.map((hit) => hit.doc),
    ids: hits.some((hit) => hit.id) ? hits.map((hit) => hit.id) : undefined,
    columns: source.columns,
  };
  if (format === "json") return asJson(body);
  Object.assign(body, source.appearance?.(hits.length));
  return send({ path: `_qclust/export?format=${format}`, body });
}

const sampleNote = ({ sampled, count }) =>
  sampled < count ? ` (a sample of ${number(sampled)} of ${number(count)} hits)` : "";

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

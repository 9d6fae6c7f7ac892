// A user's file as a source of trees and hits. Its rows stay in this tab: the sidecar keeps nothing.

import { call, remembered } from "./api.js";
import { leaves } from "./documents.js";
import { plant, wordsAbove } from "./nodes.js";
import { optionsOf } from "./state.js";

/** The files opened in this tab, by name: `{file}`, and `source` once it has been read. */
export const opened = new Map();

export class FileSource {
  noun = "row";
  maxListed = Infinity;

  static async open(name, signal) {
    const entry = opened.get(name);
    const params = new URLSearchParams({ name });
    entry.source ??= new FileSource(name, await call({ path: `_qclust/read?${params}`, body: entry.file }, signal));
    return entry.source;
  }

  constructor(name, { docs, columns, ids, numbers, unit, notes, layout, headings, blanks }) {
    Object.assign(this, { name, columns, notes, layout, headings, blanks });
    this.rows = docs.map((doc, key) => ({ key, id: ids?.[key], place: ids?.[key] ?? `${unit} ${numbers[key]}`, doc }));
    this.fields = [...new Set(docs.flatMap((doc) => [...leaves(doc).keys()]))];
  }

  tree(state, above, signal) {
    const query = wordsAbove(state, above);
    const options = { ...optionsOf(state), ...(query && { query }) };
    return remembered(["file", this.name, options, above.map((node) => node.members)], async () => {
      const members = above.at(-1)?.members ?? this.#matching(state.q);
      const request = { path: "_qclust/cluster", body: { docs: members.map((key) => this.rows[key].doc), ...options } };
      const found = members.length ? await call(request, signal) : { clusters: [], other: [], fields: [] };
      const selection = (rows) => ({ count: rows.length, members: rows.map((row) => members[row]) });
      const node = (cluster, prefix) => {
        const key = prefix + cluster.label;
        const children = cluster.children.map((child) => node(child, `${key} > `));
        return { ...cluster, ...selection(cluster.members), key, children };
      };
      const facts = {
        count: members.length,
        sampled: members.length,
        members,
        fields: found.fields,
        notes: this.notes,
      };
      const clusters = found.clusters.map((cluster) => node(cluster, ""));
      return plant({ ...facts, request }, clusters, selection(found.other), state.mode === "records");
    });
  }

  async hits(root, node, from, size) {
    return this.documents(node.members.slice(from, from + size));
  }

  async documents(members) {
    return members.map((key) => this.rows[key]);
  }

  /** What makes an export of this many rows look like the file. Blank rows have a place only among all the others. */
  appearance(count) {
    const blanks = count === this.rows.length ? this.blanks : [];
    return { separator: this.layout.separator, headings: this.headings, blanks };
  }

  /** The rows that hold every word. */
  #matching(query) {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const holds = ({ doc }) => {
      const text = [...leaves(doc).values()].join(" ").toLowerCase();
      return words.every((word) => text.includes(word));
    };
    return (words.length ? this.rows.filter(holds) : this.rows).map((row) => row.key);
  }
}

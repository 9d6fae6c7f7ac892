// A user's file as a source of trees and hits. Its rows stay in this tab: the sidecar keeps nothing.

import { call, remembered } from "./api.js";
import { leaves } from "./documents.js";
import { modeOf, optionsOf } from "./modes.js";
import { plant, wordsAbove } from "./nodes.js";
import { rowsMatching } from "./row-query.js";

/** The files opened in this tab, by name: `{file, reading}`, and `source` once it has been read. */
export const opened = new Map();

/** A file's table. `reading` has the parameters of `/_qclust/read` with which the user overrules what is assumed. */
export function readTable({ file, reading }, signal) {
  const params = new URLSearchParams({ name: file.name, ...reading });
  return call({ path: `_qclust/read?${params}`, body: file }, signal);
}

export class FileSource {
  noun = "row";
  maxListed = Infinity;
  decisions = []; // a reviewer's answers: two rows' keys, and whether they are the same

  static async open(name, signal) {
    const entry = opened.get(name);
    entry.source ??= new FileSource(name, await readTable(entry, signal));
    return entry.source;
  }

  constructor(name, { docs, columns, ids, numbers, unit, notes, layout, headings, blanks }) {
    Object.assign(this, { name, columns, notes, layout, headings, blanks });
    this.rows = docs.map((doc, key) => ({ key, id: ids?.[key], place: ids?.[key] ?? `${unit} ${numbers[key]}`, doc }));
    this.fields = [...new Set(docs.flatMap((doc) => [...leaves(doc).keys()]))];
  }

  tree(state, above, signal, decisions = this.decisions) {
    const query = wordsAbove(state, above);
    const options = { ...optionsOf(state), ...(query && { query }) };
    const isReviewed = modeOf(state).isReviewed?.(state);
    const id = ["file", this.name, state.q, options, above.map((node) => node.members), isReviewed && decisions];
    return remembered(id, async () => {
      const members = above.at(-1)?.members ?? this.#matching(state.q);
      const body = { docs: members.map((key) => this.rows[key].doc), ...options };
      const request = isReviewed
        ? { path: "_qclust/review", body: { ...body, decisions: among(members, decisions) } }
        : { path: "_qclust/cluster", body };
      const reply = members.length ? await call(request, signal) : { clusters: [], other: [], fields: [] };
      const found = reply.tree ?? reply;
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
        notes: [],
        doubts: reply.doubts?.map((pair) => pair.map((row) => members[row])),
      };
      const clusters = found.clusters.map((cluster) => node(cluster, ""));
      return plant({ ...facts, request }, clusters, selection(found.other), modeOf(state));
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

  async isEmpty() {
    return !this.rows.length;
  }

  #matching(search) {
    const fields = this.rows.some((row) => row.id) ? ["_id", ...this.fields] : this.fields;
    return rowsMatching(search, this.rows, fields).map((row) => row.key);
  }
}

/** The decisions on these rows, which name each by its place among them. */
function among(members, decisions) {
  const places = new Map(members.map((key, place) => [key, place]));
  const placed = decisions.map(([one, other, isSame]) => [places.get(one), places.get(other), isSame]);
  return placed.filter((decision) => !decision.includes(undefined));
}

// An index as a source of trees and hits. `FileSource` has the same methods.

import { ApiError, call, get, remembered, segment } from "./api.js";
import { plant, wordsAbove } from "./nodes.js";
import { optionsOf } from "./state.js";

const TEXT_TYPES = ["text", "match_only_text", "search_as_you_type"];
const MAX_SEARCHED = 50; // fields; each is a clause for every word

export class IndexSource {
  noun = "hit";
  maxListed = 10_000; // the engine's result window

  static open(name, signal) {
    return remembered(["index", name], async () => {
      const { fields } = await get(`${segment(name)}/_field_caps?fields=*`, signal);
      return new IndexSource(name, fields);
    });
  }

  constructor(name, caps) {
    const has = (path, types) => Object.hasOwn(caps, path) && types.some((type) => type in caps[path]);
    const isValue = (path) => Object.hasOwn(caps, path) && !has(path, ["object", "nested"]);
    const values = Object.keys(caps)
      .filter((path) => !path.startsWith("_") && isValue(path))
      .sort();
    this.name = name;
    this.path = `${segment(name)}/_search`;
    this.fields = values.filter((path) => !isValue(path.slice(0, Math.max(0, path.lastIndexOf("."))))); // no sub-fields
    this.texts = values.filter((path) => has(path, TEXT_TYPES));
    this.searchable = new Set(values);
  }

  /** The tree of a search, inside the clusters `above`. */
  tree(state, above, signal) {
    const records = state.mode === "records";
    const options = {
      ...optionsOf(state),
      ...(state.sample && { sample_size: Number(state.sample) }),
      scope: state.scope || "sample", // never the index's default, since we must know how to read the filters
      ...(above.length && { query: wordsAbove(state, above) }),
    };
    const query = narrowed(
      this.#query(state.q),
      above.map((node) => node.filter),
    );
    const request = { path: this.path, body: { query, size: 0, aggs: { clusters: { qclust: options } } } };
    return remembered(request, async () => {
      const reply = await call(request, signal);
      const found = reply.aggregations?.clusters ?? { total: 0, buckets: [] }; // a pattern may match no index
      const selection = ({ doc_count, filter }) => ({
        count: doc_count ?? 0,
        filter,
        members: state.scope || !filter ? null : membersOf(filter, this.name),
      });
      const node = (bucket) => ({ ...bucket, ...selection(bucket), children: (bucket.buckets ?? []).map(node) });
      const facts = {
        count: found.total,
        sampled: found.sampled,
        fields: found.fields ?? [],
        problem: found.error?.reason,
      };
      const notes = reply.timed_out || reply._shards?.failed || found.timed_out || found._shards ? [INCOMPLETE] : [];
      return plant(
        { ...facts, notes, query, request, found },
        found.buckets.map(node),
        selection(found.other ?? {}),
        records,
      );
    });
  }

  /** Some of a node's hits, best first. */
  hits(root, node, from, size, signal) {
    return this.#search({ query: queryOf(root, node), from, size }, signal);
  }

  /** The address of each of a node's hits, which must be few enough to list. */
  async addresses(root, node) {
    const hits = await this.#search({ query: queryOf(root, node), size: node.count, _source: false });
    return hits.map((hit) => hit.address);
  }

  /** The tree's hits, in the order of `members`. One that was deleted since is left out. */
  async documents(members) {
    const byIndex = Map.groupBy(members.map(JSON.parse), ([index]) => index);
    const should = [...byIndex].map(([index, pairs]) =>
      narrowed({ term: { _index: index } }, [{ ids: { values: pairs.map(([, id]) => id) } }]),
    );
    const hits = await this.#search({ query: { bool: { should } }, size: members.length });
    const byKey = new Map(hits.map((hit) => [hit.key, hit]));
    return members.map((member) => byKey.get(member)).filter(Boolean);
  }

  async #search(body, signal) {
    const reply = await call({ path: this.path, body }, signal);
    if (reply._shards?.failed && !reply.hits.hits.length) throw new ApiError(INCOMPLETE);
    return reply.hits.hits.map(({ _index, _id, _routing, _source }) => ({
      key: keyOf(_index, _id),
      id: _id,
      place: _index === this.name ? _id : `${_index} / ${_id}`,
      address: { _index, _id, _routing },
      doc: _source ?? {},
    }));
  }

  #query(text) {
    if (!text.trim()) return { match_all: {} };
    const fields = this.texts.length && this.texts.length <= MAX_SEARCHED ? { fields: this.texts } : {};
    // Lucene's syntax refuses stray quotes and slashes, so it's only for those who name a field.
    const namesField = [...text.matchAll(/([\w.@]+):\S/g)].some(([, name]) => this.searchable.has(name));
    // `_field_caps` reports `semantic_text` fields as text, but they reject these queries. `lenient` skips them.
    const query = { query: text, ...fields, default_operator: "and", lenient: true };
    return { [namesField ? "query_string" : "simple_query_string"]: query };
  }
}

const INCOMPLETE = "Some shards failed or timed out, so these results are incomplete.";

const keyOf = (index, id) => JSON.stringify([index, id]);

// The filter goes in `must`, because with scope "all" its score ranks the cluster's most typical hits first.
const queryOf = (root, node) => (node.filter ? { bool: { must: [root.query, node.filter] } } : root.query);

const narrowed = (query, filter) => (filter.length ? { bool: { must: query, filter } } : query);

/** A sampled bucket's filter lists its ids, under each index if the search had several. */
function membersOf({ ids, bool }, index) {
  if (ids) return ids.values.map((id) => keyOf(index, id));
  if (bool?.should) return bool.should.flatMap((clause) => membersOf(clause, index));
  return bool ? membersOf(bool.filter[1], bool.filter[0].term._index) : [];
}

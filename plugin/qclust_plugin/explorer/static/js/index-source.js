// An index as a source of trees and hits. `FileSource` has the same methods.

import { ApiError, call, get, remembered, segment } from "./api.js";
import { searchableFields, toQuery } from "./index-query.js";
import { modeOf, optionsOf } from "./modes.js";
import { plant, wordsAbove } from "./nodes.js";
import { QueryError } from "./query.js";
import { periodOf, timeline } from "./time.js";

export class IndexSource {
  noun = "hit";
  maxListed = 10_000; // the engine's result window

  static open(name, signal) {
    return remembered(["index", name], async () => {
      const missing = new ApiError(`No index, alias or data stream matches “${name}”. Choose one from the list.`, 404);
      const { indices, fields } = await get(`${segment(name)}/_field_caps?fields=*`, signal).catch((error) => {
        throw error.type === "index_not_found_exception" ? missing : error;
      });
      if (!indices.length) throw missing;
      const source = new IndexSource(name, fields);
      source.dates = await timeline(source.path, fields, source.searchable, signal);
      signal.throwIfAborted();
      return source;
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
    this.searchable = searchableFields(caps);
  }

  /** The tree of a search, inside the clusters `above`. */
  tree(state, above, signal) {
    const words = wordsAbove(state, above);
    const period = periodOf(state, this.dates);
    const always = narrowed(
      toQuery(state.q, this.searchable),
      above.map((node) => node.filter),
    );
    const query = period ? narrowed(always, [period.during]) : always;
    const options = {
      ...optionsOf(state),
      ...(state.sample && { sample_size: Number(state.sample) }),
      scope: state.scope || "sample", // never the index's default, since we must know how to read the filters
      ...(words && { query: words }),
      ...(period && state.news && { background_filter: narrowed(always, [period.before]) }),
    };
    const request = { path: this.path, body: { query, size: 0, aggs: { clusters: { qclust: options } } } };
    return remembered(request, async () => {
      const reply = await call(request, signal).catch(explained);
      const found = reply.aggregations?.clusters ?? { total: 0, buckets: [] }; // a pattern's last index may have gone
      const selection = ({ doc_count, filter, notice }) => ({
        count: doc_count ?? 0,
        filter: notice ? { match_none: {} } : filter, // a notice says that no query can select these
        isUnlisted: Boolean(notice),
        members: state.scope || !filter ? null : membersOf(filter, this.name),
      });
      const node = (bucket) => ({
        ...bucket,
        ...selection(bucket),
        badge: found.bg_count > 0 && badgeOf(bucket),
        children: (bucket.buckets ?? []).map(node),
      });
      const facts = {
        count: found.total,
        sampled: found.sampled,
        fields: found.fields ?? [],
        problem: found.error?.reason,
      };
      const notes = reply.timed_out || reply._shards?.failed || found.timed_out || found._shards ? [INCOMPLETE] : [];
      if (found.bg_count === 0) notes.push("There is nothing earlier to compare with: every match is in this time.");
      else if (found.bg_count && !found.buckets.some(badgeOf)) notes.push("Nothing has risen by more than chance.");
      return plant(
        { ...facts, notes, query, request, found },
        found.buckets.map(node).sort((one, other) => !one.badge - !other.badge),
        selection(found.other ?? {}),
        modeOf(state),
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

  /** The body of an `_adopt` that clusters the same hits as this tree, in the same way. */
  adoption(state, root) {
    const { profile: _, ...options } = optionsOf(state);
    const sampled = state.scope ? [] : [{ bool: { should: root.children.map((node) => node.filter) } }];
    return { index: this.name, query: narrowed(root.query, sampled), sample_size: root.sampled, ...options };
  }

  async isEmpty(signal) {
    return !(await this.#search({ size: 1, _source: false }, signal)).length;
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
}

const INCOMPLETE = "Some shards failed or timed out, so these results are incomplete.";

// A template that was never seen before is news, however few its lines. A topic must also be beyond chance.
const badgeOf = ({ bg_count, significant, slots }) =>
  bg_count === 0 && (significant || slots) ? "New" : significant && "Rising";

function explained(error) {
  if (!/maxClauseCount|too many (nested )?clauses|field expansion/i.test(error.message)) throw error;
  throw new QueryError("That is more words and fields than the engine takes. Use fewer words, or name a field.");
}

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

// @elastic/elasticsearch: bulk-index, search with clusters, and click each one in both ways.
import { json } from "node:stream/consumers";
import { Client } from "@elastic/elasticsearch";

const { url, index, docs, compression } = await json(process.stdin);
const client = new Client({ node: url, compression });
const query = { match: { text: "jaguar" } };
const aggs = { topics: { qclust: {} } };

async function click(filter) {
  const { hits } = await client.search({ index, size: 100, query: { bool: { must: query, filter } } });
  return hits.hits.map((hit) => hit._id);
}

const { successful } = await client.helpers.bulk({
  datasource: docs,
  onDocument: (doc) => ({ index: { _index: index, _id: `a/${doc.n}` } }),
});
await client.indices.refresh({ index });

const { aggregations } = await client.search({ index, query, aggs });
const seen = { successful, counts: {}, byFilter: {}, byKey: {} };
for (const { key, doc_count, filter } of aggregations.topics.buckets) {
  seen.counts[key] = doc_count;
  seen.byFilter[key] = await click(filter);
  seen.byKey[key] = await click({ term: { _qclust: key } });
}

const { responses } = await client.msearch({ searches: [{ index }, { query, aggs }] });
const { response } = await client.asyncSearch.submit({ index, query, aggs });
seen.trees = [aggregations, responses[0].aggregations, response.aggregations];
seen.refusal = await client
  .search({ index, aggs: { topics: { qclust: { max_cluster: 3 } } } })
  .catch(({ name, statusCode, message }) => ({ name, statusCode, message }));

console.log(JSON.stringify(seen));

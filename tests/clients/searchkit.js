// Searchkit, given the requests that InstantSearch makes: search, then click each value of the facet.
import { json } from "node:stream/consumers";
import Searchkit from "searchkit";

const { url, index } = await json(process.stdin);
const client = new Searchkit({
  connection: { host: url },
  search_settings: {
    search_attributes: ["title", "text"],
    result_attributes: ["title", "text"],
    highlight_attributes: ["title"],
    facet_attributes: [
      { attribute: "cluster", field: "_qclust", type: "string" },
      { attribute: "topic", field: "topic", type: "string" },
    ],
  },
});

const request = (params) => ({
  indexName: index,
  params: { query: "jaguar", facets: ["cluster", "topic"], hitsPerPage: 100, maxValuesPerFacet: 10, ...params },
});

const { results } = await client.handleInstantSearchRequests([request()]);
const seen = { counts: results[0].facets.cluster, clicked: {}, countsAfter: {} };
for (const key of Object.keys(seen.counts)) {
  // A refinement list asks for the hits, and again without its own filter for the values to offer.
  const { results } = await client.handleInstantSearchRequests([
    request({ facetFilters: [[`cluster:${key}`]] }),
    request({ facets: "cluster", hitsPerPage: 0 }),
  ]);
  seen.clicked[key] = results[0].hits.map((hit) => hit.objectID);
  seen.countsAfter[key] = results[1].facets.cluster;
}
console.log(JSON.stringify(seen));

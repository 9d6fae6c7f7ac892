// Search UI's driver and connector: search, then click each value of the facet as its components do.
import { json } from "node:stream/consumers";
import { SearchDriver } from "@elastic/search-ui";
import ElasticsearchAPIConnector from "@elastic/search-ui-elasticsearch-connector";

const { url, index, disjunctive } = await json(process.stdin);
const driver = new SearchDriver({
  apiConnector: new ElasticsearchAPIConnector({ host: url, index }),
  trackUrlState: false,
  initialState: { resultsPerPage: 100 },
  searchQuery: {
    search_fields: { title: {}, text: {} },
    result_fields: { title: { snippet: { fallback: true } }, text: { raw: {} } },
    facets: { _qclust: { type: "value" }, topic: { type: "value" } },
    disjunctiveFacets: disjunctive ? ["_qclust"] : [],
  },
});

/** The state once the search that an action starts has come back. */
function after(action) {
  const before = driver.getState().results;
  return new Promise((resolve, reject) => {
    driver.subscribeToStateChanges((state) => {
      if (state.error) reject(new Error(state.error));
      if (state.results !== before) resolve(state);
    });
    action(driver.getActions());
  });
}

const counts = (state) => Object.fromEntries(state.facets._qclust[0].data.map(({ value, count }) => [value, count]));

const seen = { counts: counts(await after((actions) => actions.setSearchTerm("jaguar"))), clicked: {}, countsAfter: {} };
for (const key of Object.keys(seen.counts)) {
  const state = await after((actions) => actions.setFilter("_qclust", key, disjunctive ? "any" : "all"));
  seen.clicked[key] = state.results.map((result) => result.id.raw);
  seen.countsAfter[key] = counts(state);
}
console.log(JSON.stringify(seen));

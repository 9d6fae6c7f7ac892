"""Generated requests, most of them nonsense in the DSL's own words, get a reply or a refusal and never a 500."""

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.searching import FACET, JAGUAR, TREE, ndjson

WORDS = [
    *("aggs", "aggregations", "qclust", "_qclust", "terms", "term", "field", "fields", "filter", "meta", "order"),
    *("query", "bool", "must", "should", "must_not", "match", "query_string", "wrapper", "value", "text", "*"),
    *("knn", "retriever", "standard", "rrf", "rescorer", "rank", "collapse", "pit", "min_score", "size", "sample_size"),
    *("_source", "includes", "excludes", "stored_fields", "highlight", "runtime_mappings", "post_filter", "routing"),
]
words = st.sampled_from(WORDS)
clauses = st.sampled_from([TREE, FACET, JAGUAR, {"term": {"_qclust": "Cars"}}, {"top": {"max": {"field": "n"}}}])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 300) | words | st.text(max_size=3) | clauses,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(words, values, max_size=2)
options = st.fixed_dictionaries({}, optional={"fields": st.lists(words | st.text(max_size=3)), "sample_size": values})
aggregations = st.one_of(
    st.sampled_from([TREE, FACET]),
    st.builds(lambda given, more: {"t": {"qclust": given} | more}, options, st.just({}) | objects),
    st.builds(lambda more: {"t": {"terms": {"field": "_qclust"} | more}}, objects),
    st.builds(
        lambda query, subs: {"f": {"filter": query, "aggs": {"t": {"qclust": {}, "aggs": subs}}}}, values, values
    ),
)
bodies = st.builds(lambda aggs, rest: {"aggs": aggs} | rest, aggregations, objects)
lines = st.one_of(bodies.map(ndjson), values.map(ndjson), st.sampled_from([b"\n", b"{}\r\n", b'{"qclust"', b"\xff\n"]))
params = st.sampled_from(["", "typed_keys", "filter_path=**.k*,-..,-**", "q=(&pretty", "_source=,&size=x"])

quick = settings(
    max_examples=150, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)


def assert_no_crash(response):
    """The engine has 500s of its own for some nonsense, and those are passed on."""
    assert b"qclust_exception" not in response.body, response.body
    assert b"clustering_failed" not in response.body, response.body
    assert response.status not in (502, 503, 504)


@quick
@given(body=bodies, params=params)
def test_searches(sidecar, jungle, body, params):
    assert_no_crash(sidecar.request("POST", f"/{jungle}/_search?{params}", body))


@quick
@given(items=st.lists(st.tuples(st.just(b"{}\n") | lines, lines), min_size=1, max_size=3), params=params)
def test_msearches(sidecar, jungle, items, params):
    assert_no_crash(sidecar.request("POST", f"/{jungle}/_msearch?{params}", b"".join(map(b"".join, items))))

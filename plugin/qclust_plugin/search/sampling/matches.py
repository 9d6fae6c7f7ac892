"""Searches derived from the caller's: the same matches, without its paging, sorting and extras."""

import re
import zlib
from functools import partial
from typing import Any

from qclust import InputError
from qclust_index.engine import Json
from qclust_index.queries.dsl import BY_LUCENE_ID, BY_SEQ_NO, all_of
from qclust_plugin.search.request.queries import SELECTING, Search, as_object, listed, ranks, rewritten, sought

# The URL parameters that decide which indices are searched, and those that decide which documents match.
INDEX_PARAMS = ("expand_wildcards", "ignore_unavailable", "allow_no_indices")
SEARCH_PARAMS = (
    *INDEX_PARAMS,
    *("routing", "preference", "search_type", "search_pipeline", "timeout", "ignore_throttled"),
    *("allow_partial_search_results", "ccs_minimize_roundtrips", "max_concurrent_shard_requests", "project_routing"),
)
# Beside the query, the parts of a body that bear on which documents match, or on their scores.
SETTING = (
    *("rank", "min_score", "pit", "slice", "runtime_mappings", "derived", "indices_boost", "timeout"),
    *("search_pipeline", "ext", "project_routing"),
)
QUERY_STRING_PARAMS = {"q": "query", "df": "default_field"} | {
    name: name for name in ("analyzer", "analyze_wildcard", "default_operator", "lenient")
}

DEFAULT_WINDOW = 10  # the engine's, for `size` and `rank_window_size` alike
JITTER = 2e-4  # the share of a score that is random: too little to outweigh relevance, enough to mix ties


def normalized(search: Search) -> Search:
    """The search with its query in one place, however it was spelled."""
    body = dict(search.body)
    if "slice" in body and "pit" not in body:
        raise InputError("A sliced scroll can't be clustered. Slice a point in time, or drop [slice].")
    if "q" in search.params:
        given = {key: search.params[name] for name, key in QUERY_STRING_PARAMS.items() if name in search.params}
        body["query"] = {"query_string": given}
    if isinstance(standard := as_object(body.get("retriever")).get("standard"), dict):
        del body["retriever"]
        body |= {key: standard[key] for key in ("min_score", "collapse") if key in standard}
        body["query"] = {"bool": {"must": listed(standard.get("query")), "filter": listed(standard.get("filter"))}}
    size = str(search.params.get("size", body.get("size")))
    k = int(size) if re.fullmatch(r"[1-9][0-9]{0,8}", size) else DEFAULT_WINDOW
    if "knn" in body:
        body["knn"] = [{"k": k} | as_object(knn) for knn in listed(body["knn"])]
    selecting = {key: rewritten(body[key], partial(_with_k, k)) for key in SELECTING if key in body}
    return search._replace(body=body | selecting)


def _with_k(k: int, query: Json) -> Json | None:
    """A `knn` query with its `k` spelled out. Left out, that would follow our `size` in place of the caller's."""
    knn = as_object(query.get("knn"))
    if not isinstance(knn.get("field"), str) or "k" in knn:
        return None
    candidates = knn.get("num_candidates")
    return query | {"knn": knn | {"k": min(k, candidates) if isinstance(candidates, int) else k}}


def sampling(search: Search, filters: list[Any], size: int, evenly: bool, has_seq_no: bool) -> Search:
    """The search for the sample: the most relevant matches, or a seeded draw where none is more relevant.

    A sample taken `evenly` is always such a draw, from all that an aggregation would count.
    """
    params, body = _matching(search) if evenly else _matching(search, "collapse", "rescore", "terminate_after")
    body |= {"size": min(size, _rank_window(body) or size), "track_total_hits": True}
    if "collapse" in body:
        body["collapse"] = {"field": as_object(body["collapse"]).get("field")}
    if filters:
        body["post_filter"] = all_of(filters)  # unlike a filter in the query, this also works with knn and retrievers
    if _is_plain(body):
        shuffle = BY_SEQ_NO if has_seq_no else BY_LUCENE_ID
        body["query"] = _shuffled(body.get("query") or {"match_all": {}}, body.pop("min_score", None), evenly, shuffle)
        if has_seq_no and "rescore" not in body:
            body["sort"] = ["_score", {"_seq_no": {"unmapped_type": "long"}}]  # an index may have no mapping yet
    if "pit" not in body:
        # Replicas score a little differently. So the same words always go to the same replicas, and give one tree.
        params.setdefault("preference", f"qclust-{zlib.crc32(sought(body).words.encode()):x}")
    return Search(search.indices, params, body)


def aggregating(search: Search, aggs: Json, among: Json | None) -> Search:
    """A search for aggregations alone, over the search's matches or else over the sampled hits that `among` selects.

    Those are selected by id alone, since what a semantic query matches depends on `size`. The query only scores them.
    """
    params, body = _matching(search)
    if among:
        scoring = listed(body.get("query")) if "hybrid" not in as_object(body.get("query")) else []
        body = {key: body[key] for key in body if key not in ("retriever", "sub_searches", "rank", "min_score")}
        body["query"] = {"bool": {"should": scoring, "filter": among}}
    if "typed_keys" in search.params:
        params["typed_keys"] = search.params["typed_keys"]
    return Search(search.indices, params, body | {"size": 0, "aggs": aggs})


def with_query(search: Search, query: Json) -> Search:
    """A search of the same indices for something else, which returns no hits."""
    params, body = _matching(search)
    return Search(
        search.indices, params, {key: body[key] for key in body.keys() & {"pit"}} | {"query": query, "size": 0}
    )


def _matching(search: Search, *more: str) -> tuple[dict[str, str], Json]:
    params = {name: search.params[name] for name in (*SEARCH_PARAMS, *more) if name in search.params}
    return params, {key: search.body[key] for key in (*SELECTING, *SETTING, *more) if key in search.body}


def _is_plain(body: Json) -> bool:
    """Whether one query does all the ranking, and may be wrapped in another."""
    return not body.keys() & {"knn", "retriever", "sub_searches"} and "hybrid" not in as_object(body.get("query"))


def _shuffled(query: Any, min_score: Any, evenly: bool, shuffle: Json) -> Json:
    """The query with random scores if it doesn't rank or is drawn `evenly`, and otherwise with its ties shuffled."""
    # The jitter multiplies each score, which would leave zeros tied. So a tiny amount is added first.
    lifted = {"query": query, "weight": 1e-20, "boost_mode": "sum"}
    scored = {"function_score": lifted if min_score is None else lifted | {"min_score": min_score}}
    if evenly or not ranks(query):
        return {"function_score": {"query": scored, **shuffle, "boost_mode": "replace"}}
    functions = [{"weight": 1}, {**shuffle, "weight": JITTER}]
    return {"function_score": {"query": scored, "functions": functions, "score_mode": "sum"}}


def _rank_window(body: Json) -> int | None:
    """The most hits that a fusion or a reranker can return. It refuses a larger `size`."""
    for kind, ranker in (as_object(body.get("rank")) | as_object(body.get("retriever"))).items():
        if kind in ("rrf", "linear", "text_similarity_reranker", "rule", "pinned", "diversify"):
            window = as_object(ranker).get("rank_window_size", DEFAULT_WINDOW)
            return window if isinstance(window, int) else DEFAULT_WINDOW
        if kind == "rescorer":
            windows = [as_object(each).get("window_size") for each in listed(as_object(ranker).get("rescore"))]
            return min((window for window in windows if isinstance(window, int)), default=DEFAULT_WINDOW)
    return None

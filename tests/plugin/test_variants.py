"""The sidecar in front of versions, services and settings that can't run here, as the double plays them."""

import pytest

from qclust_index.demo import corpus
from qclust_index.engine import Engine
from support import variants
from support.double import User, elasticsearch_double, login, password
from support.filing import CAR, DOCS, Profile, addresses, ok
from support.searching import JAGUAR, MAPPINGS, TREE, every_bucket, jaguars, refusal, search, selected, tree


@pytest.fixture(scope="module")
def pair(engine, start_sidecar, index_name):
    with elasticsearch_double(engine) as double:
        yield double, start_sidecar("--profile-index", index_name(), upstream=double)


@pytest.fixture
def playing(pair):
    """Gives the sidecar, once the double behind it plays these variants."""

    def play(*chosen):
        pair[0].variants[:] = chosen
        return pair[1]

    return play


@pytest.fixture(scope="module")
def news(make_index):
    return make_index(DOCS, MAPPINGS)


@pytest.mark.parametrize("variant", [variants.version_8, variants.amazon])
def test_profiles_work_with_security_off(playing, news, variant):
    assert Profile(playing(variant)).file("cars", news, 0) == 1


def test_profiles_on_amazons_service_with_opensearchs_stock_rights(engine, start_sidecar, index_name, make_index):
    store, index = index_name(), make_index([{"text": CAR}] * 3)
    users = {"qclust": User((store,)), "ann": User((index,)), "reader": User((index,), write=False)}
    played = [variants.amazon, variants.opensearch_security, variants.stock_action_groups("qclust")]
    with elasticsearch_double(engine, users, played) as double:
        own = ["--username", "qclust", "--password", password("qclust")]
        sidecar = start_sidecar("--profile-index", store, *own, upstream=double)
        stranger = sidecar.request("GET", "/_qclust/profiles")
        assert (stranger.status, stranger.headers["WWW-Authenticate"]) == (401, 'Basic realm="security"')
        anns, readers = (Profile(sidecar, "mine", login(name)) for name in ("ann", "reader"))
        assert "cluster_composite_ops" in anns.refusal("file", folder="cars", docs=addresses(index, 0))[1]

        double.variants[-1] = variants.stock_action_groups("reader")
        anns.file("cars", index, 0, 1, 2)
        assert readers.request("GET").status == 404
        assert readers.refusal("file", folder="cars", docs=addresses(index, "missing"))[0] == 404
        anns.post("bind", index=index)
        assert anns.apply(index)["updated"] == 3


def test_a_run_of_apply_neednt_be_able_to_clear_its_scroll(playing, make_index):
    profile, index = Profile(playing(variants.stock_action_groups())), make_index([{"text": CAR}])
    profile.file("cars", index, 0)
    profile.post("bind", index=index)
    assert profile.apply(index)["updated"] == 1


def test_serverless_takes_a_full_profile_under_a_dotted_name(engine, start_sidecar, index_name, news):
    store, count = index_name(), 12_000
    export = {"qclust_profile": 1, "docs": [{"text": f"text number {n}"} for n in range(count)]}
    export["folders"] = ["a" if n < 10_000 else None for n in range(count)]
    with elasticsearch_double(engine, variants=[variants.serverless]) as double:
        profile = Profile(start_sidecar("--profile-index", f".{store}", upstream=double))
        assert profile.post("import", **export) == {"filed": 10_000}
        assert profile.post("move_folder", folder="a", to="b") == {"moved": 10_000}
        assert sorted(map(str, profile.get("/_export")["docs"])) == sorted(map(str, export["docs"]))
        assert len(profile.get("/_filings?from=9990")["filings"]) == 10
        profile.post("bind", index=news)
        assert profile.get()["bindings"] == [news]
    assert search(engine, f"*{store}*")["hits"]["hits"] == []


def test_serverless_takes_the_demo(pair, playing, index_name, monkeypatch):
    monkeypatch.setattr(corpus, "DOCS", index_name())
    monkeypatch.setattr(corpus, "CITATIONS", index_name())
    monkeypatch.setattr(corpus, "LOGS", index_name())
    loaded = []
    corpus.load_demo(Engine.at(playing(variants.serverless).url), loaded.append)
    assert len(loaded) == 3


def test_the_profile_index_is_green_on_one_node(pair, playing, engine, news):
    Profile(playing()).file("cars", news, 0)
    store = pair[1].process.args[-1]
    assert ok(engine.request("GET", f"/_cluster/health/{store}?wait_for_status=green&timeout=20s"))["status"] == "green"


def test_the_sidecars_own_pages_get_past_the_engines_cors(playing, news):
    sidecar = playing(variants.cors_enabled)
    for body in {}, {"aggs": TREE}:
        assert sidecar.request("POST", f"/{news}/_search", body, {"Origin": sidecar.url}).status == 200
        assert sidecar.request("POST", f"/{news}/_search", body, {"Origin": "http://other.example"}).status == 403


def test_a_reply_may_have_over_a_hundred_headers(playing, news):
    with playing(variants.many_warnings).connect() as connection:
        connection.sendall(f"GET /{news}/_count HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n".encode())
        reply = connection.makefile("rb").read()
    assert reply.startswith(b"HTTP/1.1 200") and reply.count(b"Warning: 299") == 150


def test_an_index_without_sequence_numbers_is_sampled_steadily(playing, news, make_index):
    series = make_index(jaguars(300), MAPPINGS)
    sidecar = playing(variants.no_sequence_numbers(series))
    for indices, total in (series, 300), (f"{news},{series}", 390):
        for body in {}, {"query": JAGUAR}:
            result = tree(sidecar, indices, **body)
            assert (result["sampled"], result["total"], "_shards" in result) == (200, total, False)
            assert tree(sidecar, indices, **body) == result
        profile = Profile(sidecar)
        profile.post("file", folder="cars", index=indices, docs=addresses(series, 0))
        assert len(profile.get("/_export")["docs"]) == total


TOP = {"top": {"max": {"field": "n"}}}


def test_a_knn_query_without_k_has_the_callers_matches_in_every_request(playing, news):
    sidecar = playing(variants.nearest_neighbours)
    query = {"bool": {"must": {"knn": {"field": "vector", "query_vector": [1, 0]}}}}
    reply = search(sidecar, news, query=query, size=30, aggs={"t": {"qclust": {}, "aggs": TOP}})
    result = reply["aggregations"]["t"]
    assert result["sampled"] == reply["hits"]["total"]["value"] == 30
    for bucket in every_bucket(result):
        members = search(sidecar, news, size=30, query={"bool": {"must": query, "filter": bucket["filter"]}})
        assert members["hits"]["total"]["value"] == bucket["doc_count"] == len(bucket["filter"]["ids"]["values"])


def test_the_buckets_of_a_semantic_query_are_aggregated_whole(playing, news):
    query = {"semantic": {"field": "text", "query": "jaguar"}}
    result = search(playing(variants.nearest_neighbours), news, query=query, aggs={"t": {"qclust": {}, "aggs": TOP}})
    assert result["aggregations"]["t"]["sampled"] == 90
    for bucket in every_bucket(result["aggregations"]["t"]):
        ids = bucket["filter"]["ids"]["values"]
        assert (bucket["doc_count"], bucket["top"]["value"]) == (len(ids), max(map(int, ids)))


def test_scope_all_leaves_a_semantic_text_field_out_of_its_queries(playing, engine, news):
    sidecar = playing(variants.semantic_text("title"))
    result = tree(sidecar, news, {"scope": "all"}, query=JAGUAR)
    assert len(result["buckets"]) >= 3
    assert all(len(selected(engine, news, bucket)) == bucket["doc_count"] for bucket in result["buckets"])
    only = {"aggs": {"t": {"qclust": {"scope": "all", "fields": ["text"]}}}}
    assert "use scope [sample]" in refusal(playing(variants.semantic_text("text")), f"/{news}/_search", only)

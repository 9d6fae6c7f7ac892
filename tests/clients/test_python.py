"""The official Python clients, with nothing changed but the URL."""

import elasticsearch
import opensearchpy
import pytest
from elasticsearch.dsl import MultiSearch, Search

from support.searching import FACET, JAGUAR, TREE, jaguars


@pytest.fixture(params=["elasticsearch", "opensearch-py"])
def library(request):
    return {"elasticsearch": elasticsearch, "opensearch-py": opensearchpy}[request.param]


@pytest.fixture(params=[False, True], ids=["plain", "gzip"])
def client(request, library, sidecar, elastic_sidecar):
    if library is elasticsearch:
        return elasticsearch.Elasticsearch(elastic_sidecar.url, http_compress=request.param, request_timeout=100)
    return opensearchpy.OpenSearch(sidecar.url, http_compress=request.param, timeout=100)


def test_bulk_search_cluster_and_click(library, client, make_index, check_clicks):
    index = make_index()
    actions = ({"_index": index, "_id": f"a/{doc['n']}", **doc} for doc in jaguars())
    assert library.helpers.bulk(client, actions, refresh=True) == (60, [])
    assert client.get(index=index, id="a/7")["_source"] == jaguars()[7]

    def clicked(selection):
        body = {"query": {"bool": {"must": JAGUAR, "filter": selection}}, "size": 100}
        return [hit["_id"] for hit in client.search(index=index, body=body)["hits"]["hits"]]

    reply = client.search(index=index, body={"query": JAGUAR, "aggs": TREE})
    assert reply["hits"] == client.search(index=index, body={"query": JAGUAR})["hits"]
    buckets = reply["aggregations"]["topics"]["buckets"]
    counts = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    check_clicks(index, counts, {bucket["key"]: clicked(bucket["filter"]) for bucket in buckets})
    check_clicks(index, counts, {key: clicked({"term": {"_qclust": key}}) for key in counts})


def test_msearch_and_scan(library, client, jungle):
    searches = [{}, {"query": JAGUAR, "aggs": TREE}, {}, {"query": JAGUAR, "aggs": FACET}]
    tree, facet = (each["aggregations"]["topics"] for each in client.msearch(index=jungle, body=searches)["responses"])
    assert {bucket["key"] for bucket in tree["buckets"]} == {bucket["key"] for bucket in facet["buckets"]} != set()
    assert len(list(library.helpers.scan(client, index=jungle, size=25))) == 60


def test_a_bad_option_is_the_clients_usual_error(library, client, jungle):
    with pytest.raises(library.RequestError, match=r"Unknown option \[max_cluster\]"):
        client.search(index=jungle, body={"aggs": {"topics": {"qclust": {"max_cluster": 3}}}})


@pytest.mark.parametrize("dsl", ["elasticsearch", "opensearch-py"])
def test_the_dsl(dsl, sidecar, elastic_sidecar, jungle, check_clicks):
    if dsl == "elasticsearch":
        base = Search(using=elasticsearch.Elasticsearch(elastic_sidecar.url), index=jungle)
    else:
        base = opensearchpy.Search(using=opensearchpy.OpenSearch(sidecar.url), index=jungle)
    base = base.query("match", text="jaguar")[:100]

    faceted = base.extra()
    faceted.aggs.bucket("topics", "terms", field="_qclust").metric("last", "max", field="n")
    buckets = faceted.execute().aggregations.topics.buckets
    counts = {bucket.key: bucket.doc_count for bucket in buckets}
    check_clicks(jungle, counts, {key: [hit.meta.id for hit in base.filter("term", _qclust=key)] for key in counts})
    assert max(bucket.last.value for bucket in buckets) == 59

    # The DSL can't build an aggregation that it doesn't know, but passes one on.
    tree = base.extra(aggs=TREE).execute().to_dict()["aggregations"]["topics"]["buckets"]
    check_clicks(jungle, counts, {each["key"]: [hit.meta.id for hit in base.filter(each["filter"])] for each in tree})


def test_elasticsearch_only_routes(elastic_sidecar, jungle):
    client = elasticsearch.Elasticsearch(elastic_sidecar.url)
    tree = client.search(index=jungle, query=JAGUAR, aggs=TREE)["aggregations"]
    assert client.async_search.submit(index=jungle, query=JAGUAR, aggs=TREE)["response"]["aggregations"] == tree

    (reply,) = MultiSearch(using=client, index=jungle).add(Search().query(JAGUAR).extra(aggs=TREE)).execute()
    assert reply.to_dict()["aggregations"] == tree

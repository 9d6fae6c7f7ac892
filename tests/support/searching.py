"""A small corpus whose topics anyone can see, and short ways to search it."""

import json
import random

TOPICS = {
    "car": "car engine dealer sedan coupe price leasing gearbox luxury driving",
    "cat": "cat rainforest predator prey habitat cubs wildlife spotted hunting jungle",
    "team": "football quarterback season touchdown stadium coach playoffs league tickets roster",
}
MAPPINGS = {
    "properties": {
        "title": {"type": "text", "fields": {"english": {"type": "text", "analyzer": "english"}}},
        "text": {"type": "text"},
        "topic": {"type": "keyword"},
        "n": {"type": "integer"},
    }
}
JAGUAR = {"match": {"text": "jaguar"}}
TREE = {"topics": {"qclust": {}}}
FACET = {"topics": {"terms": {"field": "_qclust"}}}


def jaguars(count=60, topics=tuple(TOPICS), seed=0):
    """Documents that take turns among the topics."""
    draw = random.Random(seed)
    docs = []
    for n in range(count):
        topic = topics[n % len(topics)]
        words = TOPICS[topic].split()
        title = f"Jaguar {words[0]}: {' and '.join(draw.sample(words[1:], 2))}"
        text = f"The jaguar and its {' '.join(draw.sample(words, draw.randint(5, 9)))}."
        docs.append({"title": title, "text": text, "topic": topic, "n": n})
    return docs


def search(endpoint, index, params="", headers=None, **body):
    response = endpoint.request("POST", f"/{index}/_search?{params}".replace("//", "/"), body, headers)
    assert response.status == 200, response.body
    return response.json()


def tree(endpoint, index, options=None, params="", headers=None, **body):
    """The result of a `qclust` aggregation, which must have gone well."""
    result = search(endpoint, index, params, headers, aggs={"topics": {"qclust": options or {}}}, **body)
    assert "error" not in result["aggregations"]["topics"], result["aggregations"]["topics"]
    return result["aggregations"]["topics"]


def refusal(endpoint, target, body, method="POST", headers=None):
    """The reason for a 400, which must be in Elasticsearch's error shape."""
    response = endpoint.request(method, target, body, headers)
    assert response.status == 400 == response.json()["status"], response.body
    return response.json()["error"]["root_cause"][0]["reason"]


def every_bucket(result):
    for bucket in result["buckets"]:
        yield bucket
        yield from every_bucket(bucket)


def selected(engine, index, bucket, query=JAGUAR):
    """The hits that a bucket's filter gives when it's added to the search, without the sidecar."""
    return search(engine, index, size=10_000, query={"bool": {"must": query, "filter": bucket["filter"]}})["hits"][
        "hits"
    ]


def topics_of(engine, index, result, query=JAGUAR):
    """The true topics in each top-level bucket."""
    found = ({hit["_source"]["topic"] for hit in selected(engine, index, each, query)} for each in result["buckets"])
    return sorted({"+".join(sorted(topics)) for topics in found})


def words_of(result):
    return " ".join(word for bucket in every_bucket(result) for word in [bucket["label"], *bucket["terms"]]).lower()


def ndjson(*lines):
    return "".join(json.dumps(line) + "\n" for line in lines).encode()

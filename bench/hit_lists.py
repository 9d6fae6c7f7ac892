"""Judged hit lists: the public topic sets, and lists drawn from the folder collections in the same form."""

import random
import re
from collections import Counter, defaultdict
from typing import Any

from bench.data import read

ENGLISH = ["ambient", "semeval", "wikipedia", "tickets", "papers", "reviews", "shop"]
MARKED = [*ENGLISH, "turkish", "french", "german"]  # the sets whose labels are marked, and that Carrot2 was run on
PUBLIC = [*MARKED, "chinese", "languages", "mixed", "headlines"]

TUNING_SEED, UNTUNED_SEED = 1, 2  # of the drawn lists

Query = dict[str, Any]


def public(shared: str) -> dict[str, list[Query]]:
    return {name: read(shared, f"topics/{name}") for name in PUBLIC}


def drawn(shared: str, seed: int) -> dict[str, list[Query]]:
    """Kinds of list that the public sets lack. Another seed gives other lists."""
    rng = random.Random(seed)
    posts, articles = read(shared, "folders/newsgroups"), read(shared, "folders/wikipedia")
    science = [article for article in articles if article["path"][0] == "Science"]
    languages = by_language(shared)
    return {
        "post searches": searches(posts, rng, chars=2_000),
        "post titles": [mix(posts, rng, chars=0) for _ in range(12)],
        "article mixes": [mix(articles, rng, chars=2_000) for _ in range(12)],
        "narrow collection": [mix(science, rng, chars=300, depth=3) for _ in range(12)],
        "15 languages": [as_query("", rng.sample(sentences, 200), 2_000) for sentences in languages.values()],
    }


def long(shared: str) -> dict[str, list[Query]]:
    """Lists that are too long to be linked whole."""
    rng, posts = random.Random(2), read(shared, "folders/newsgroups")
    paragraphs = [
        article | {"id": f"{article['id']}/{number}", "text": paragraph}
        for article in read(shared, "folders/wikipedia")
        for number, paragraph in enumerate(article["text"].split("\n\n"))
        if len(paragraph) > 250
    ]
    return {
        "1,000 posts": [as_query("", rng.sample(posts, 1_000), 2_000, depth=3) for _ in range(5)],
        "6,000 posts": [as_query("", posts, 2_000, depth=3)],
        "10,000 snippets": [as_query("", rng.sample(paragraphs, 10_000), 250, depth=1) for _ in range(2)],
    }


def hits(query: Query) -> list[dict[str, str]]:
    return [{"title": doc["title"], "snippet": doc["snippet"]} for doc in query["docs"]]


def by_language(shared: str) -> dict[str, list[dict[str, Any]]]:
    sentences = defaultdict(list)
    for sentence in read(shared, "folders/languages"):
        sentences[sentence["lang"]].append(sentence)
    return sentences


def searches(docs: list[dict[str, Any]], rng: random.Random, chars: int) -> list[Query]:
    """One-word searches that have 100 to 200 hits."""
    words = [set(re.findall(r"[a-z]{4,}", doc["text"][:chars].lower())) for doc in docs]
    counts = Counter(word for found in words for word in found)
    queries = rng.sample(sorted(word for word, count in counts.items() if 100 <= count <= 200), 12)
    return [
        as_query(query, [doc for doc, found in zip(docs, words, strict=True) if query in found], chars)
        for query in queries
    ]


def mix(docs: list[dict[str, Any]], rng: random.Random, chars: int, depth: int = 2) -> Query:
    """Three to ten folders, in unequal amounts."""
    folders = defaultdict(list)
    for doc in docs:
        folders[tuple(doc["path"][:depth])].append(doc)
    large = [found for found in folders.values() if len(found) >= 25]
    chosen = rng.sample(large, min(len(large), rng.randint(3, 10)))
    hits = [doc for found in chosen for doc in rng.sample(found, min(len(found), rng.choice([8, 15, 25, 50])))]
    return as_query("", hits, chars, depth)


def as_query(query: str, docs: list[dict[str, Any]], chars: int, depth: int = 2) -> Query:
    hits = [
        {
            "id": doc["id"],
            "title": doc["title"],
            "snippet": doc["text"][:chars],
            "subtopics": [" ".join(doc["path"][:depth])],
        }
        for doc in docs
    ]
    names = {hit["subtopics"][0] for hit in hits}
    return {
        "id": f"{query}/{len(hits)}/{hits[0]['id']}",
        "query": query,
        "subtopics": {name: name for name in names},
        "docs": hits,
    }

"""Labelled lists of records, by family, in as many shapes as users bring: long and short, wide and narrow."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bench import dirty
from bench.data import read

PUBLIC = {
    "people": ["people"],
    "sites": ["chicago", "restaurants"],
    "patents": ["patents"],
    "products": ["phones", "televisions", "washers", "abt_buy"],
    "citations": ["cora", "cora_fielded", "dblp_acm"],
}
# The weight of the lists that are drawn from a family's sets. The labels of some take much on trust, such as that one
# name is one firm wherever it is, which is right for the whole set but would be rash in a short list.
PARTS = {"people": 0.5, "sites": 0.5, "patents": 0.05, "products": 0.25, "citations": 1}
# Each generator, with its weight.
GENERATED = {dirty.customers: 4, dirty.firms: 1, dirty.addresses: 1.5, dirty.products: 0.5, dirty.models: 1.5}
GENERATED |= {dirty.references: 1, dirty.citations: 1.5, dirty.numbered: 0.5}
LINKED = ["abt_buy", "dblp_acm", "restaurants"]  # the sets that were made of two files
# Without these, nobody could tell the entities apart.
ESSENTIAL = {"name", "Name", "Site name", "first_name", "surname", "last_name", "title", "citation", "number"}
SEARCHES = 25
# Lists of each length that are drawn from a set, and their least and most rows. A short list has few pairs, so it takes
# many to teach anything general.
LENGTHS = [(1_000, 3, 40), (150, 40, 300), (25, 300, 10_000)]


class Example(NamedTuple):
    family: str
    rows: list[dict]
    weight: float
    linked: bool = False  # its rows are to be paired across their two sources


def examples(shared: str, seed: int) -> Iterator[Example]:
    """What the weights of the evidence are fitted to."""
    rng = random.Random(seed)
    for family, names in PUBLIC.items():
        for name in names:
            rows = read(shared, f"records/{name}")
            entities = _by_entity(rows)
            yield Example(family, rows, 1)
            for hits in searches(rows, rng.random(), round(150 * PARTS[family])):
                yield Example(family, hits, 1 / 150)
            for size, weight in sizes(rng, PARTS[family]):
                yield Example(family, reshaped(part(entities, size, rng), rng), weight)
            if name in LINKED:
                yield Example(family, rows, 1, linked=True)
                for size, weight in sizes(rng, 0.3):
                    yield Example(family, reshaped(part(entities, size, rng), rng), weight, linked=True)
    # Long lists have more lookalikes. The other half of this set's entities is never seen.
    half = [row for copies in _by_entity(read(shared, "records/people_50k"))[::2] for row in copies]
    for rows in (half, reshaped(half, rng), reshaped(half, rng), reshaped(thinned(half, rng), rng)):
        yield Example("people", rows, 0.5)
    for generate, share in GENERATED.items():
        for size, weight in sizes(rng, 2 * share):
            rows, linked = reshaped(generate(size // 2, rng.getrandbits(32)), rng), rng.random() < 0.15
            yield Example("generated", in_two(rows) if linked else rows, weight, linked)


def sizes(rng: random.Random, total: float = 1) -> Iterator[tuple[int, float]]:
    """Numbers of rows, and weights that add up to 1.5 times `total`."""
    for count, least, most in LENGTHS:
        for _ in range(round(count * total)):
            yield round(least * (most / least) ** rng.random()), 0.5 / count


def searches(rows: list[dict], seed: float = 0, count: int = SEARCHES) -> list[list[dict]]:
    """The hits of one-word searches that find from 8 to 200 rows."""
    words = [set(re.findall(r"[a-z]{4,}", " ".join(map(str, row["fields"].values())).lower())) for row in rows]
    counts = Counter(word for found in words for word in found)
    usable = sorted(word for word, held in counts.items() if 8 <= held <= 200)
    chosen = random.Random(seed).sample(usable, min(count, len(usable)))
    return [[row for row, found in zip(rows, words, strict=True) if word in found] for word in chosen]


def part(entities: list[list[dict]], size: int, rng: random.Random) -> list[dict]:
    """Some entities: with all their rows, with a few each, or with most of their copies gone."""
    most = rng.choice([size, size // 4 + 1])
    rows = [
        row
        for copies in rng.sample(entities, min(size, len(entities)))
        for row in rng.sample(copies, len(copies))[:most]
    ]
    return rng.choice([rows, thinned(rows, rng)])[:size]


def thinned(rows: list[dict], rng: random.Random) -> list[dict]:
    return [row for copies in _by_entity(rows) for row in copies[: rng.choice([1, 1, 1, 1, 1, 2, 3])]]


def in_two(rows: list[dict]) -> list[dict]:
    """Two sources, each with at most one row of an entity."""
    entities = enumerate(_by_entity(rows))
    return [row | {"source": (place + copy) % 2} for place, copies in entities for copy, row in enumerate(copies[:2])]


def reshaped(rows: list[dict], rng: random.Random) -> list[dict]:
    """The table, perhaps with fewer columns, as one text, with columns that say nothing, or with no known headings."""
    docs = [row["fields"] for row in rows]
    names = list(dict.fromkeys(name for doc in docs for name in doc))
    if rng.random() < 0.4:
        names = [name for name in names if name in ESSENTIAL or rng.random() < 0.6]
    docs = [{name: doc.get(name, "") for name in names} for doc in docs]
    if rng.random() < 0.2:
        docs = [{"text": " ".join(map(str, doc.values()))} for doc in docs]
    if rng.random() < (0.4 if len(docs[0]) > 1 else 0.15):
        columns = rng.sample(sorted(dirty.INCIDENTAL), rng.randint(1, 3))
        docs = [doc | {name: dirty.INCIDENTAL[name](rng) for name in columns} for doc in docs]
    if rng.random() < 0.3:
        docs = [{name[::-1]: value for name, value in doc.items()} for doc in docs]
    return [row | {"fields": doc} for row, doc in zip(rows, docs, strict=True)]


def _by_entity(rows: list[dict]) -> list[list[dict]]:
    entities = defaultdict(list)
    for row in rows:
        entities[row["entity"]].append(row)
    return list(entities.values())

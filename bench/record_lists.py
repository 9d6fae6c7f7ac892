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
GENERATED = [
    *(dirty.people, dirty.customers, dirty.firms, dirty.addresses),
    *(dirty.products, dirty.models, dirty.references, dirty.citations),
]
LINKED = ["abt_buy", "dblp_acm", "restaurants"]  # the sets that were made of two files
# Without these, nobody could tell the entities apart.
ESSENTIAL = {"name", "Name", "Site name", "first_name", "surname", "last_name", "title", "citation", "number"}
SEARCHES, RESHAPED = 25, 100  # lists from each set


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
            yield Example(family, rows, 1)
            for hits in searches(rows, rng.random(), 3 * SEARCHES):
                yield Example(family, hits, 0.4 / SEARCHES)
                yield Example(family, rng.sample(rows, rng.randint(30, 100)), 0.2 / SEARCHES)
            for _ in range(RESHAPED):
                yield Example(family, reshaped(part(rows, rng), rng), 1 / RESHAPED)
            if name in LINKED:
                yield Example(family, rows, 1, linked=True)
                for _ in range(RESHAPED // 2):
                    yield Example(family, reshaped(part(rows, rng), rng), 1 / RESHAPED, linked=True)
    # Long lists have more lookalikes. Half of this set's entities are kept back, to be scored unseen.
    half = [row for copies in _by_entity(read(shared, "records/people_50k"))[::2] for row in copies]
    for rows in (half, reshaped(half, rng), reshaped(half, rng), reshaped(thinned(half, rng), rng)):
        yield Example("people", rows, 0.5)
    for generate in GENERATED:
        yield Example("generated", reshaped(generate(10_000, seed), rng), 0.3)
        for _ in range(3 * RESHAPED):
            rows = generate(round(2 * 300 ** rng.random() ** 1.5), rng.getrandbits(32))
            rows = reshaped(thinned(rows, rng) if rng.random() < 0.3 else rows, rng)
            linked = rng.random() < 0.15
            yield Example("generated", in_two(rows) if linked else rows, 1 / RESHAPED, linked)


def searches(rows: list[dict], seed: float = 0, count: int = SEARCHES) -> list[list[dict]]:
    """The hits of one-word searches that find from 8 to 200 rows."""
    words = [set(re.findall(r"[a-z]{4,}", " ".join(map(str, row["fields"].values())).lower())) for row in rows]
    counts = Counter(word for found in words for word in found)
    usable = sorted(word for word, held in counts.items() if 8 <= held <= 200)
    chosen = random.Random(seed).sample(usable, min(count, len(usable)))
    return [[row for row, found in zip(rows, words, strict=True) if word in found] for word in chosen]


def part(rows: list[dict], rng: random.Random) -> list[dict]:
    """From a few rows to all: at random, or whole entities, or entities with most of their copies gone."""
    size, entities = round(4 * 2_500 ** rng.random()), _by_entity(rows)
    most = rng.choice([size // 4 + 1, size // 4 + 1, size])
    whole = [row for copies in rng.sample(entities, len(entities)) for row in copies[:most]]
    return rng.choice([rng.sample(rows, len(rows)), whole, thinned(whole, rng)])[:size]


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
    if rng.random() < 0.25:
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

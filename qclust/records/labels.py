"""Naming a group of records after its commonest spelling, or after a field."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, count
from statistics import mode

import numpy as np

from qclust.documents import Document
from qclust.fields import text_at
from qclust.hierarchy.extraction import Group
from qclust.records.linking import by_typicality
from qclust.records.metric import Metric

MAX_LABEL = 160  # characters
MAX_TERMS = 5
MEMBERS_READ = 5  # the most typical ones, for terms
RECORDS_READ = 200  # a spread of the list, to tell which words are common
REMEMBERED = 10_000  # texts whose words are kept, since each is asked for several times

_TERM = re.compile(r"[^\W\d_]{3,}")
_CUT_WORD = re.compile(r"\w*…")
_LOWER_LETTERS = bytes(code if bytes([code]).isalpha() else ord(" ") for code in range(256)).lower()


def label_records(groups: Sequence[Group], docs: Sequence[Document], metric: Metric) -> list[Group]:
    """The groups with their labels, and with their points in order of typicality."""
    return _Labeller(docs, metric).labelled(groups) if groups else []


class _Labeller:
    def __init__(self, docs: Sequence[Document], metric: Metric) -> None:
        self.metric, self.options = metric, metric.options
        self.names = [text_at(doc, path) for doc in docs] if (path := self.options.label_field) else None
        self.columns = [metric.columns[path] for path in metric.fields]
        self.is_table = self.options.metric in ("euclidean", "hamming")
        self.spellings = self._spellings()
        # Each point's rows, with its usual spelling first, in an order that doesn't depend on that of the documents.
        self.rows = [self._usual_first(rows) if len(rows) > 1 else rows for rows in metric.points.rows()]
        spread = [self.spellings[rows[0]] for rows in self.rows[:: len(self.rows) // RECORDS_READ + 1]]
        self.words = lru_cache(REMEMBERED)(_words)
        self.common = Counter(chain.from_iterable(map(self.words, spread)))
        self.ignored = _words(" ".join([self.options.query, *self.options.stop_words]))

    def labelled(self, siblings: Sequence[Group]) -> list[Group]:
        groups, taken = [], set[str]()
        ranked = by_typicality(self.metric, [group.points for group in siblings])
        for group, (points, distances) in zip(siblings, ranked, strict=True):
            members = [self.rows[point] for point in points.tolist()]
            rows = list(chain.from_iterable(members))
            terms = self.terms([own[0] for own in members[:MEMBERS_READ]])
            taken.add(label := self.label(rows, terms, taken))
            likeness = np.maximum(self.metric.likeness(distances.astype(float)), 0).round(4)
            children = self.labelled(group.children) if group.children else []
            groups.append(Group(points, children, None, label, self._coverage(label, rows), terms, likeness))
        return groups

    def terms(self, rows: list[int]) -> list[str]:
        """The words that these rows share and other records lack."""
        counts = Counter(chain.from_iterable([self.words(self.spellings[row]) - self.ignored for row in rows]))
        scored = [(-(held**2) / (self.common.get(word, 0) + 2), -len(word), word) for word, held in counts.items()]
        return [word for _, _, word in sorted(scored)[:MAX_TERMS]]

    def label(self, rows: list[int], terms: list[str], taken: set[str]) -> str:
        """The first label that isn't blocked, told apart by a term or a number from the siblings' that are `taken`."""
        candidates = map(_shortened, self._candidates(rows))
        label = next((each for each in candidates if each and not self.options.blocks(each)), "Group")
        marks = chain((term for term in terms if term not in label.lower()), count(2))
        return next(found for found in chain([label], (f"{label} ({mark})" for mark in marks)) if found not in taken)

    def _candidates(self, rows: list[int]) -> Iterator[str]:
        """Labels for rows that come most typical first, which also decides between values that are equally common."""
        if names := self.names:
            yield from (name for name, _ in Counter(names[row] for row in rows).most_common())
        if not self.is_table:  # a mixture of several rows' measurements would describe none of them
            filled = [values for values in self.columns if values[rows[0]]]
            yield " · ".join([mode([values[row] for row in rows if values[row]]) for values in filled])
        yield from (self.spellings[row] for row in rows)

    def _coverage(self, label: str, rows: list[int]) -> float:
        """The share of the records that hold the label's words, in the fields compared or in `label_field`."""
        words, texts = self.words(_CUT_WORD.sub("", label) if "…" in label else label), self.names or self.spellings
        return sum([words <= self.words(texts[row]) for row in rows]) / len(rows)

    def _spellings(self) -> list[str]:
        """Each row as one text."""
        columns = self.columns
        if self.is_table and len(columns) > 1:  # bare values would say nothing
            named = zip(self.metric.fields, columns, strict=True)
            columns = [[value and f"{path}={value}" for value in values] for path, values in named]
        return [(", " if self.is_table else " · ").join(filter(None, row)) for row in zip(*columns, strict=True)]

    def _usual_first(self, rows: list[int]) -> list[int]:
        texts = {row: (self.spellings[row], self.names[row] if self.names else "") for row in rows}
        counts = Counter(spelling for spelling, _ in texts.values())
        return sorted(rows, key=lambda row: (-counts[texts[row][0]], texts[row]))


def _words(text: str) -> set[str]:
    if text.isascii():  # the same, in half the time
        return {word for word in text.encode().translate(_LOWER_LETTERS).decode().split() if len(word) > 2}
    return set(_TERM.findall(unicodedata.normalize("NFKC", text).lower()))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1].rstrip(" ,·") + "…"

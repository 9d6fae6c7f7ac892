"""Naming a group of records after its commonest spelling, or after a field."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, count

from qclust.documents import Document
from qclust.fields import text_at
from qclust.hierarchy.extraction import Group
from qclust.records.linking import by_typicality
from qclust.records.metric import Metric

MAX_LABEL = 160  # characters
MAX_TERMS = 5
MEMBERS_READ = 5  # the most typical ones, for terms
RECORDS_READ = 200  # a spread of the list, to tell which words are common
REMEMBERED = 10_000  # rows and texts

_TERM = re.compile(r"[^\W\d_]{3,}")


def label_records(groups: Sequence[Group], docs: Sequence[Document], metric: Metric) -> list[Group]:
    """The groups with their labels, and with their points in order of typicality."""
    return _Labeller(docs, metric).labelled(groups)


class _Labeller:
    def __init__(self, docs: Sequence[Document], metric: Metric) -> None:
        self.metric, self.options, self.rows = metric, metric.options, metric.points.rows()
        self.names = [text_at(doc, path) for doc in docs] if (path := self.options.label_field) else None
        self.columns = {path: metric.columns[path] for path in metric.fields}
        self.is_table = self.options.metric in ("euclidean", "hamming")
        # Each is asked for a row or a text several times.
        self.spelling, self.words = lru_cache(REMEMBERED)(self._spelling), lru_cache(REMEMBERED)(_words)
        self.common = self._count_words(range(0, len(self.rows), len(self.rows) // RECORDS_READ + 1))
        self.ignored = _words(" ".join([self.options.query, *self.options.stop_words]))

    def labelled(self, siblings: Sequence[Group]) -> list[Group]:
        groups, taken = [], set[str]()
        for group, (points, distances) in zip(
            siblings, by_typicality(self.metric, [group.points for group in siblings]), strict=True
        ):
            members = points.tolist()
            terms = self.terms(members)
            taken.add(label := self.label(members, terms, taken))
            likeness = self.metric.likeness(distances.astype(float)).clip(0, 1).round(4)
            coverage = self._coverage(label, members)
            children = self.labelled(group.children) if group.children else []
            groups.append(Group(points, children, None, label, coverage, terms, likeness))
        return groups

    def terms(self, members: list[int]) -> list[str]:
        """The words that typical members share and other records lack."""
        counts = self._count_words(members[:MEMBERS_READ])
        scores = {word: held**2 / (self.common[word] + 2) for word, held in counts.items() if word not in self.ignored}
        return sorted(scores, key=lambda word: (-scores[word], -len(word), word))[:MAX_TERMS]

    def label(self, members: list[int], terms: list[str], taken: set[str]) -> str:
        """The first label that isn't blocked, told apart by a term or a number from the siblings' that are `taken`."""
        candidates = chain(self._names(members), [self._consensus(members)], map(self._record, members))
        label = next((each for each in map(_shortened, candidates) if each and not self.options.blocks(each)), "Group")
        marks = chain((term for term in terms if term not in label.lower()), count(2))
        return next(found for found in chain([label], (f"{label} ({mark})" for mark in marks)) if found not in taken)

    def _coverage(self, label: str, members: list[int]) -> float:
        """The share of the records that hold the label's words, in the fields compared or in `label_field`."""
        words = _words(re.sub(r"\w*…", "", label))
        texts = [self.names[row] if self.names else self.spelling(row) for point in members for row in self.rows[point]]
        return sum(count for text, count in Counter(texts).items() if words <= self.words(text)) / len(texts)

    def _names(self, members: list[int]) -> Iterator[str]:
        """The values of `label_field`, commonest first, and the more typical member's first among equals."""
        if names := self.names:
            counts = Counter(name for point in members for name in sorted(names[row] for row in self.rows[point]))
            yield from (name for name, _ in counts.most_common())

    def _consensus(self, members: list[int]) -> str:
        """The fields that the most typical member fills, each as the group most often spells it."""
        if self.is_table:  # a mixture of several rows' measurements would describe none of them
            return ""
        spellings = []
        for values in self.columns.values():
            written = [value for point in members for value in sorted(values[row] for row in self.rows[point])]
            if written[0]:
                counts = Counter(filter(None, written))
                spellings.append(max(counts, key=counts.__getitem__))
        return " · ".join(spellings)

    def _record(self, point: int) -> str:
        """A point as its documents most often spell it."""
        spellings = sorted(map(self.spelling, self.rows[point]))
        return spellings[0] if len(spellings) < 3 else Counter(spellings).most_common(1)[0][0]

    def _spelling(self, row: int) -> str:
        if self.is_table and len(self.columns) > 1:  # bare values would say nothing
            return ", ".join([f"{path}={values[row]}" for path, values in self.columns.items() if values[row]])
        return " · ".join([values[row] for values in self.columns.values() if values[row]])

    def _count_words(self, points: Sequence[int]) -> Counter[str]:
        return Counter(chain.from_iterable(self.words(self._record(point)) for point in points))


def _words(text: str) -> set[str]:
    return set(_TERM.findall(unicodedata.normalize("NFKC", text).lower()))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1].rstrip(" ,·") + "…"

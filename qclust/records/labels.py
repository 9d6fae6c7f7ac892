"""Naming a group of records after its most typical member, or after a field."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain, count

import numpy as np

from qclust.options import Options
from qclust.records.columns import Columns

MAX_LABEL = 160  # characters
MAX_TERMS = 5
MEMBERS_READ = 5  # the most typical ones, for terms
RECORDS_READ = 200  # a spread of the list, to tell which words are common

_NAMING_FIELD = re.compile(r"(?:^|[._ ])(?:title|name|surname|subject|message|msg)$", re.I)
_TERM = re.compile(r"[^\W\d_]{3,}")


class Labeller:
    def __init__(self, columns: Columns, names: list[str] | None, point_of: np.ndarray, options: Options) -> None:
        """`names` holds each document's `label_field`, if there is one."""
        self.names, self.options = names, options
        self.columns = {path: columns[path] for path in (columns if options.fields else names_first(columns))}
        self.rows: dict[int, list[int]] = {}
        for row, point in enumerate(point_of.tolist()):
            self.rows.setdefault(point, []).append(row)
        points = int(point_of.max(initial=-1)) + 1
        self.common = self._count_words(range(0, points, points // RECORDS_READ + 1))
        self.ignored = _words(" ".join([options.query, *options.stop_words]))

    def terms(self, members: list[int]) -> list[str]:
        """The words that typical members share and other records lack."""
        counts = self._count_words(members[:MEMBERS_READ])
        scores = {word: held**2 / (self.common[word] + 2) for word, held in counts.items() if word not in self.ignored}
        return sorted(scores, key=lambda word: (-scores[word], -len(word), word))[:MAX_TERMS]

    def label(self, members: list[int], terms: list[str], taken: set[str]) -> str:
        """The first label that isn't blocked, told apart by a term or a number from the siblings' that are `taken`."""
        candidates = chain(self._names(members), map(self._record, members))
        label = next(filter(self._is_allowed, map(_shortened, candidates)), "Group")
        marks = chain((term for term in terms if term not in label.lower()), count(2))
        return next(found for found in chain([label], (f"{label} ({mark})" for mark in marks)) if found not in taken)

    def _names(self, members: list[int]) -> Iterator[str]:
        """The values of `label_field`, commonest first, and the more typical member's first among equals."""
        if names := self.names:
            counts = Counter(name for point in members for name in sorted(names[row] for row in self.rows[point]))
            yield from (name for name, _ in counts.most_common())

    def _record(self, point: int) -> str:
        """A point as its documents most often spell it."""
        spellings = sorted(map(self._spelling, self.rows[point]))
        return spellings[0] if len(spellings) < 3 else Counter(spellings).most_common(1)[0][0]

    def _spelling(self, row: int) -> str:
        if self.options.metric in ("euclidean", "hamming") and len(self.columns) > 1:  # bare values would say nothing
            return ", ".join([f"{path}={values[row]}" for path, values in self.columns.items() if values[row]])
        return " · ".join([values[row] for values in self.columns.values() if values[row]])

    def _count_words(self, points: Sequence[int]) -> Counter[str]:
        return Counter(chain.from_iterable(_words(self._record(point)) for point in points))

    def _is_allowed(self, label: str) -> bool:
        return bool(label) and not any(fnmatchcase(label.lower(), glob.lower()) for glob in self.options.blocked_labels)


def names_first(paths: Iterable[str]) -> list[str]:
    """An order to read fields in that doesn't depend on the order of keys."""
    return sorted(paths, key=lambda path: (not _NAMING_FIELD.search(path), path))


def _words(text: str) -> set[str]:
    return set(_TERM.findall(unicodedata.normalize("NFKC", text).lower()))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= MAX_LABEL else text[: MAX_LABEL - 1].rstrip(" ,·") + "…"

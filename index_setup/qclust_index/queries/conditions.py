"""Small queries on one field of a log, each with the lines of the sample that it should match.

A line's text reaches the engine only as a phrase, as a term, or with every special character escaped.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

from qclust.documents import values_at
from qclust.fields import text_at
from qclust_index.engine import Json
from qclust_index.fields import KEYWORD_TYPES, NUMBER_TYPES, matches
from qclust_index.queries.dsl import any_of, terms
from qclust_index.queries.targets import ANALYZED_TYPES, target_of
from qclust_index.queries.vocabulary import MAX_CHARS, MAX_TERM_CHARS, words_in

MAX_PATTERN_PARTS, MAX_PATTERN_CHARS = 8, 200  # the engine refuses a regular expression that is too complex

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


class Condition(NamedTuple):
    query: Json
    rows: frozenset[int]


class Field:
    """One field of the sample, which the engine may have indexed as text, as whole values, or both ways."""

    def __init__(self, docs: Sequence[Json], path: str, name: str, types: dict[str, Json]) -> None:
        self.name, self._docs, self._path = name, docs, path
        self.text = target_of(name, types, ANALYZED_TYPES)
        self.keyword = target_of(name, types, KEYWORD_TYPES)
        self._exact = self.keyword or target_of(name, types, NUMBER_TYPES | {"boolean"})
        self._words_in = cache(lambda chunk: [word.lower() for word in words_in(chunk[:MAX_TERM_CHARS])])

    def is_indexed(self) -> bool:
        return bool(self.text or self._exact)

    @cached_property
    def values(self) -> list[str | None]:
        """Each line's, or None where it has none."""
        return [self._value(doc) for doc in self._docs]

    @cached_property
    def lines(self) -> list[str]:
        """Each line's words, with a space before and after every one."""
        return [f" {' '.join(self.words(value or ''))} " for value in self.values]

    @cached_property
    def rows_with(self) -> dict[str, set[int]]:
        rows = defaultdict(set)
        for row, line in enumerate(self.lines):
            for word in line.split():
                rows[word].add(row)
        return dict(rows)

    def words(self, text: str) -> list[str]:
        return [word for chunk in text[:MAX_CHARS].split() for word in self._words_in(chunk)]

    def shared_words(self, rows: Iterable[int]) -> list[str]:
        """The words that all these lines have: as the analyzer gives them or, in a keyword, as they are written."""
        texts = (self.lines[row].split() if self.text else re.findall(r"\w+", self.values[row] or "") for row in rows)
        return sorted(set.intersection(*map(set, texts)))

    def shared_pairs(self, rows: Iterable[int]) -> list[str]:
        texts = ((self.lines[row] if self.text else self.values[row] or "").split() for row in rows)
        return sorted(map(" ".join, set.intersection(*(set(pairwise(words)) for words in texts))))

    @cached_property
    def present(self) -> Condition:
        target = self.text or self._exact
        assert target
        rows = frozenset(row for row, value in enumerate(self.values) if value is not None)
        return Condition(target.reach({"exists": {"field": target.name}}), rows)

    def one_of(self, values: set[str]) -> Condition | None:
        """The field has one of these as its whole value."""
        if not self._exact or max(map(len, values)) > MAX_TERM_CHARS:
            return self.any_phrase(values)
        rows = frozenset(row for row, value in enumerate(self.values) if value in values)
        return Condition(self._exact.reach(terms(self._exact.name, values)), rows)

    def phrase(self, text: str) -> Condition | None:
        if not (self.text and (words := self.words(text))):
            return None
        wanted = f" {' '.join(words)} "
        rarest = min((self.rows_with.get(word, set()) for word in words), key=len)
        query = self.text.reach({"match_phrase": {self.text.name: text.strip()}})
        return Condition(query, frozenset(row for row in rarest if wanted in self.lines[row]))

    def any_phrase(self, texts: Iterable[str]) -> Condition | None:
        if not (found := [each for text in sorted(texts) if (each := self.phrase(text))]):
            return None
        return Condition(any_of([each.query for each in found]), frozenset().union(*(each.rows for each in found)))

    def word_like(self, pattern: str) -> Condition | None:
        """The field has a word such as `job_*_finished`. The pattern holds only a word's characters and *."""
        if not self.text:
            return None
        longest = max(pattern.split("*"), key=len)
        found = (rows for word, rows in self.rows_with.items() if longest in word and matches(pattern, word))
        query = {"wildcard": {self.text.name: {"value": pattern, "case_insensitive": True}}}
        return Condition(self.text.reach(query), frozenset().union(*found))

    def containing(self, word: str) -> Condition | None:
        if self.text or not self.keyword:
            return self.phrase(word)
        rows = frozenset(row for row, value in enumerate(self.values) if value and word in value)
        return Condition(self._regexp(f".*{_escaped(word)}.*"), rows)

    def pattern(self, parts: list[str], members: Iterable[int]) -> Condition | None:
        """The keyword has those of the `parts` that all `members` have in this order, with gaps as wide as theirs."""
        values = sorted({self.values[row] or "" for row in members})
        if not self.keyword or (self.text and max(map(len, values)) > MAX_TERM_CHARS):
            return None
        found, gaps, ends = list[str](), [], [0] * len(values)
        for part in parts:
            part = part[: MAX_PATTERN_CHARS - sum(map(len, found))]
            starts = [value.find(part, end) for value, end in zip(values, ends, strict=True)]
            if part and min(starts) >= 0 and len(found) < MAX_PATTERN_PARTS:
                gaps.append(_gap(value[end:start] for value, end, start in zip(values, ends, starts, strict=True)))
                found.append(part)
                ends = [start + len(part) for start in starts]
        if not found:
            return None
        gaps.append(_gap(value[end:] for value, end in zip(values, ends, strict=True)))
        pieces = list(zip(gaps, [*found, ""], strict=True))
        # Python would backtrack over the regular expression, so a wildcard that matches a little more stands in for it.
        wildcard, longest = "".join("*" * bool(gap) + part for gap, part in pieces), max(found, key=len)
        rows = (row for row, value in enumerate(self.values) if value and longest in value and matches(wildcard, value))
        return Condition(self._regexp("".join(gap + _escaped(part) for gap, part in pieces)), frozenset(rows))

    def _regexp(self, expression: str) -> Json:
        assert self.keyword
        return self.keyword.reach({"regexp": {self.keyword.name: {"value": expression, "flags": "NONE"}}})

    def _value(self, doc: Json) -> str | None:
        if type(value := doc.get(self._path)) is str:
            return value
        return text_at(doc, self._path) if any(each is not None for each in values_at(doc, self._path)) else None


def _gap(fillers: Iterable[str]) -> str:
    """A regular expression for what stands between two parts: nothing, one word, or any text."""
    text = "".join(fillers)
    return ".*" if " " in text else "[^ ]*" if text else ""


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)

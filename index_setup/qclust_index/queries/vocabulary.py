"""The words of a sample as the engine is likely to have indexed them.

A user who may only read can't ask which analyzer a field has. So words are split where the standard analyzer splits
them, and go back to the engine as text, which it analyzes as it did the documents.
"""

from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
import regex
from scipy.sparse import csr_array, hstack

from qclust.text.scripts import IDEOGRAPHS, KATAKANA
from qclust_index.engine import Json
from qclust_index.queries.targets import Target

MAX_CHARS = 30_000  # read from one field of one document
MAX_TERM_CHARS = 255  # analyzers split longer words, and keywords are seldom indexed past this

_LETTERS = rf"[\w--[{IDEOGRAPHS}{KATAKANA}]]+"
_JOINT = r"(?<=\p{L})[.:'’](?=\p{L})|(?<=\d)[.,;'](?=\d)"
_WORD = regex.compile(rf"([{IDEOGRAPHS}]+)|([{KATAKANA}]+|{_LETTERS}(?:(?:{_JOINT}){_LETTERS})*)", regex.V1)


class Term(NamedTuple):
    """A word of a text field, or a whole value of a keyword field."""

    target: Target
    text: str

    def query(self) -> Json:
        # A phrase, so that a word which the analyzer takes apart is still one word, and one clause.
        return self.target.reach({"match_phrase" if self.target.analyzed else "term": {self.target.name: self.text}})


class Rule(NamedTuple):
    """The query that stands for one cluster."""

    filter: Json
    claim: Json  # the filter without its rivals. All claims together match what all filters do, in fewer clauses.
    matched: np.ndarray  # (documents,) whether the filter should match each one in the sample
    familiar: Json | None = None  # for a template that the sample shows well: its lines that would add nothing to it
    is_loose: bool = False  # whether a template has so few words that its filter may match events not yet seen


class Vocabulary(NamedTuple):
    values: dict[Target, list[list[str]]]  # each document's strings
    terms: list[Term]
    holds: csr_array  # (documents, terms) whether each document has each term

    @classmethod
    def of(cls, values: dict[Target, list[list[str]]]) -> Self:
        terms, blocks = [], []
        for target, column in values.items():
            texts, holds = (_words if target.analyzed else _whole_values)(column)
            terms += [Term(target, text) for text in texts]
            blocks.append(holds)
        return cls(values, terms, hstack(blocks, format="csr"))


def words_in(chunk: str) -> list[str]:
    """The words in a piece of text that has no spaces. In Chinese and Japanese, each pair of characters is one.

    A lone character of those scripts is left out, since the engine would also find it inside every longer word.
    """
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    words = []
    for run, word in _WORD.findall(chunk):
        words += [word] if word else [run[start : start + 2] for start in range(len(run) - 1)]
    return words


def chunks_in(strings: list[str]) -> list[str]:
    return " ".join(strings)[:MAX_CHARS].split()


def _words(column: list[list[str]]) -> tuple[list[str], csr_array]:
    numbers: dict[str, int] = {}
    spellings: dict[int, str] = {}  # as written, since not every analyzer folds case, and none quite as Python does

    def number(word: str) -> int:
        found = numbers.setdefault(word.lower(), len(numbers))
        if found not in spellings or word.islower():
            spellings[found] = word
        return found

    holds = _table(
        column, chunks_in, lambda chunk: [number(word) for word in words_in(chunk[:MAX_TERM_CHARS])], numbers
    )
    return list(spellings.values()), holds


def _whole_values(column: list[list[str]]) -> tuple[list[str], csr_array]:
    numbers: dict[str, int] = {}
    holds = _table(
        column, list, lambda text: [numbers.setdefault(text, len(numbers))] * (len(text) <= MAX_TERM_CHARS), numbers
    )
    return list(numbers), holds


def _table(
    column: list[list[str]],
    pieces_of: Callable[[list[str]], list[str]],
    terms_of: Callable[[str], list[int]],
    numbers: dict[str, int],
) -> csr_array:
    """(documents, terms) which terms each document holds. `terms_of` adds those that are new to `numbers`."""
    known = cache(terms_of)
    rows = [np.fromiter(set(chain.from_iterable(map(known, pieces_of(strings)))), np.int32) for strings in column]
    terms, bounds = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(terms), bool), terms, bounds), shape=(len(rows), len(numbers)))

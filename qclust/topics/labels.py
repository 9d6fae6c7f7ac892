"""Choosing each cluster's label: the best phrase that its ancestors and siblings have left it."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from qclust.hierarchy.outline import Outline
from qclust.text.analysis import Analysis
from qclust.text.vectors import cosine
from qclust.topics.candidates import Candidate, own_words, shortlists
from qclust.topics.wording import capitalised, joined, natural_form

SUPPORTING_TERMS = 3
BROAD = 0.1  # of all documents; no one phrase may do justice to a top-level cluster this large
PAIR_WORTH = 1.8  # against a phrase as written, which is worth 2
WEAKEST_PARTNER = 0.1  # of the best word's score
SYNONYMS = 0.8  # the cosine above which two words say the same


class Name(NamedTuple):
    label: str
    terms: list[str]


class _Choice(NamedTuple):
    terms: frozenset[int]
    text: str


def choose_names(outline: Outline, analysis: Analysis, centres: np.ndarray, blocked: Sequence[str]) -> list[Name]:
    """A name for each group of the outline. No term is repeated along a path, and no label among siblings."""
    is_blocked = re.compile("|".join(map(fnmatch.translate, blocked)) or "(?!)", re.I).match
    parents = outline.parents.tolist()
    folders = [(group.folder or "").rpartition("/")[2] for group in outline.groups]
    taken: dict[int, set[object]] = defaultdict(set)  # by parent: its children's labels, and their sets of terms
    for folder, parent in zip(folders, parents, strict=True):
        taken[parent].add(folder.casefold())

    names = [Name("", [])]
    on_path: list[frozenset[int]] = [frozenset()]  # the terms in each group's label and its ancestors'
    for number, shortlist in enumerate(shortlists(outline, analysis, centres)[1:], start=1):
        points, parent, label = outline.groups[number].points, parents[number], folders[number]
        wording = _Wording(analysis, int(analysis.languages[points[0]]), shortlist)
        used = on_path[parent]
        if not label:
            broad = parent == 0 and len(points) >= max(5, BROAD * len(analysis.languages))
            terms, text = next(
                choice
                for choice in wording.labels(points, used, broad)
                if not (choice.terms in taken[parent] or choice.text.casefold() in taken[parent])
                and not (choice.terms and is_blocked(choice.text))
            )
            label, used = capitalised(text, wording.language), used | terms
            taken[parent] |= {text.casefold(), terms or None}
        names.append(Name(label, [text for text in wording.supporting(used) if not is_blocked(text)]))
        on_path.append(used)
    return names


class _Wording(NamedTuple):
    """The ways to name one cluster."""

    analysis: Analysis
    language: int
    shortlist: list[Candidate]

    def labels(self, points: np.ndarray, used: frozenset[int], broad: bool) -> Iterator[_Choice]:
        """Labels without the `used` terms, best first and without end."""
        if broad and (pair := self.pair()):
            yield pair
        for candidate in chain(self.shortlist, own_words(self.analysis, points)):
            if used.isdisjoint(candidate.terms):
                yield _Choice(candidate.terms, self.spell(candidate))
        yield from (_Choice(frozenset(), f"Group {number}") for number in count(1))

    def pair(self) -> _Choice | None:
        """The two best words, if together they beat every phrase: "Linux desktop", "Engines and locomotives"."""
        words = [candidate for candidate in self.shortlist if candidate.size == 1]
        for second in words[1:]:
            first, terms = words[0], words[0].terms | second.terms
            if second.score < max(WEAKEST_PARTNER * first.score, self.shortlist[0].score / PAIR_WORTH - first.score):
                break
            if written := next((candidate for candidate in self.shortlist if candidate.terms == terms), None):
                return _Choice(terms, self.spell(written))
            if cosine(*self.analysis.pieces[list(terms)]) < SYNONYMS:
                return _Choice(
                    terms, joined([(self.spell(word), word.is_name) for word in (first, second)], self.language)
                )
        return None

    def supporting(self, seen: frozenset[int]) -> list[str]:
        """The next best phrases, each with words that are new."""
        terms: list[str] = []
        for candidate in self.shortlist:
            if len(terms) < SUPPORTING_TERMS and seen.isdisjoint(candidate.terms):
                terms.append(self.spell(candidate))
                seen |= candidate.terms
        return terms

    def spell(self, candidate: Candidate) -> str:
        spellings = [self.analysis.written(start, start + candidate.size - 1) for start in candidate.starts]
        return natural_form(spellings, self.language)

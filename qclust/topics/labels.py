"""Choosing each cluster's label: the best phrase that its ancestors and siblings have left it."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from qclust.hierarchy.outline import Outline
from qclust.text.analysis import Analysis
from qclust.text.languages import ENGLISH
from qclust.text.vectors import cosine
from qclust.topics.candidates import Candidate, own_words, shortlists
from qclust.topics.wording import capitalised, joined, natural_form

SUPPORTING_TERMS = 3
BROAD = 0.08  # of all documents; no one phrase may do justice to a top-level cluster this large
PAIR_WORTH = 1.7  # against a phrase as written, which is worth 2
WEAKEST_PARTNER = 0.1  # of the best word's score
SYNONYMS = 0.8  # the cosine above which two words say the same


class Name(NamedTuple):
    label: str
    terms: list[str]


class _Choice(NamedTuple):
    terms: frozenset[int]
    text: str


def choose_names(outline: Outline, analysis: Analysis, centres: np.ndarray, blocked: Sequence[str]) -> list[Name]:
    """A name for each group of the outline. No term is repeated along a path, and no label among siblings.

    Below the top level the label is empty where a group's documents share no phrase that is left.
    """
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
        wording, used = _Wording(analysis, int(analysis.languages[points[0]]), shortlist), on_path[parent]
        for terms, text in () if label else wording.phrases(used) if parent else wording.top_level(points):
            if taken[parent].isdisjoint({terms, text.casefold()}) and not (terms and is_blocked(text)):
                label, used = capitalised(text, wording.language), used | terms
                taken[parent] |= {text.casefold(), terms or text}
                break
        names.append(Name(label, [text for text in wording.supporting(used) if not is_blocked(text)]))
        on_path.append(used)
    return names


class _Wording(NamedTuple):
    """The ways to name one cluster."""

    analysis: Analysis
    language: int
    shortlist: list[Candidate]

    def phrases(self, used: frozenset[int]) -> Iterator[_Choice]:
        """Shared phrases without the `used` terms, best first."""
        return (_Choice(found.terms, self.spell(found)) for found in self.shortlist if used.isdisjoint(found.terms))

    def top_level(self, points: np.ndarray) -> Iterator[_Choice]:
        """Labels, best first and without end, since a top-level cluster must have one."""
        broad = len(points) >= max(5, BROAD * len(self.analysis.languages))
        if broad and self.language == ENGLISH and (pair := self.pair()):  # elsewhere, endings would have to agree
            yield pair
        yield from self.phrases(frozenset())
        yield from (_Choice(found.terms, self.spell(found)) for found in own_words(self.analysis, points))
        yield from (_Choice(frozenset(), f"Group {number}") for number in count(1))

    def pair(self) -> _Choice | None:
        """The two best nouns, if together they beat every phrase: "Linux desktop", "Engines and locomotives"."""
        words = [candidate for candidate in self.shortlist if candidate.is_noun]
        for second in words[1:]:
            first, terms = words[0], words[0].terms | second.terms
            if second.score < max(WEAKEST_PARTNER * first.score, self.shortlist[0].score / PAIR_WORTH - first.score):
                break
            if written := next((candidate for candidate in self.shortlist if candidate.terms == terms), None):
                return _Choice(terms, self.spell(written))
            a, b = self.spell(first), self.spell(second)
            if a[:4].lower() != b[:4].lower() and cosine(*self.analysis.pieces[list(terms)]) < SYNONYMS:
                return _Choice(terms, joined([(a, first.is_name), (b, second.is_name)]))
        return None

    def supporting(self, seen: frozenset[int]) -> list[str]:
        """The next best phrases, each with words that are new."""
        terms: list[str] = []
        for candidate in self.shortlist:
            if seen.isdisjoint(candidate.terms):
                terms.append(natural_form([max(self.spellings(candidate))], self.language))  # small letters sort last
                if len(terms) == SUPPORTING_TERMS:
                    break
                seen |= candidate.terms
        return terms

    def spell(self, candidate: Candidate) -> str:
        return natural_form(self.spellings(candidate), self.language)

    def spellings(self, candidate: Candidate) -> list[str]:
        text = self.analysis.tokens.text
        return [text[start:end] for start, end in candidate.spans]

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
from qclust.text.languages import ENGLISH
from qclust.text.vectors import cosine
from qclust.topics.candidates import Candidate, own_words, shortlists
from qclust.topics.wording import capitalised, natural_form

SUPPORTING_TERMS = 3
BROAD = 0.08  # of all documents; a top-level cluster this large may need two words that no document puts together
PAIR_WORTH = 1.5
SYNONYMS = 0.6  # the cosine above which two words say the same
SECOND = 0.1


class Name(NamedTuple):
    label: str
    terms: list[str]


def choose_names(outline: Outline, analysis: Analysis, centres: np.ndarray, blocked: Sequence[str]) -> list[Name]:
    """A name for each group of the outline. No term is repeated along a path, and no label among siblings."""
    is_blocked = re.compile("|".join(map(fnmatch.translate, blocked)) or "(?!)", re.I).match
    parents = outline.parents.tolist()
    labels = [(group.folder or "").rpartition("/")[2] for group in outline.groups]
    taken: dict[int, set[object]] = defaultdict(set)  # by parent: its children's labels, and their sets of terms
    for label, parent in zip(labels, parents, strict=True):
        taken[parent].add(label.casefold())

    names = [Name("", [])]
    on_path: list[frozenset[int]] = [frozenset()]  # the terms in each group's label and its ancestors'
    for number, shortlist in enumerate(shortlists(outline, analysis, centres)[1:], start=1):
        points, parent, label = outline.groups[number].points, parents[number], labels[number]
        language, used = int(analysis.languages[points[0]]), on_path[parent]
        broad = parent == 0 and len(points) >= max(5, BROAD * outline.paths.shape[1])
        choices = chain(
            _pair(shortlist, analysis, language) if broad else (),
            (
                (c.terms, _spell(c, analysis, language))
                for c in chain(shortlist, own_words(analysis, points))
                if not c.terms & used
            ),
        )
        for terms, text in () if label else choices:
            if not (is_blocked(text) or {terms, text.casefold()} & taken[parent]):
                label, used = capitalised(text, language), used | terms
                taken[parent].add(terms)
                break
        label = label or next(name for n in count(1) if (name := f"Group {n}").casefold() not in taken[parent])
        taken[parent].add(label.casefold())
        supporting = _supporting(shortlist, used, analysis, language)
        names.append(Name(label, [text for text in supporting if not is_blocked(text)]))
        on_path.append(used)
    return names


def _pair(shortlist: list[Candidate], analysis: Analysis, language: int) -> Iterator[tuple[frozenset[int], str]]:
    """The two best words as one label, if they beat every phrase: "Linux desktop", "Engines and locomotives"."""
    words = [candidate for candidate in shortlist if candidate.size == 1]
    for second in words[1:]:
        first = words[0]
        terms = first.terms | second.terms
        if second.score < SECOND * first.score or PAIR_WORTH * (first.score + second.score) < shortlist[0].score:
            return
        if cosine(*analysis.pieces[list(terms)]) > SYNONYMS:
            continue
        written = next((candidate for candidate in shortlist if candidate.terms == terms), None)
        if written:
            yield terms, _spell(written, analysis, language)
            return
        a, b = sorted([first, second], key=lambda word: not word.is_name)
        joiner = " & " if language != ENGLISH else " " if a.is_name and not b.is_name else " and "
        texts = (_spell(word, analysis, language) for word in (a, b))
        yield (
            terms,
            joiner.join(
                text if word.is_name or language != ENGLISH or text.isupper() else text.lower()
                for word, text in zip((a, b), texts)
            ),
        )
        return


def _supporting(shortlist: list[Candidate], seen: frozenset[int], analysis: Analysis, language: int) -> list[str]:
    """The next best phrases, each with words that are new."""
    terms = []
    for candidate in shortlist:
        if seen.isdisjoint(candidate.terms):
            terms.append(_spell(candidate, analysis, language))
            seen |= candidate.terms
            if len(terms) == SUPPORTING_TERMS:
                break
    return terms


def _spell(candidate: Candidate, analysis: Analysis, language: int) -> str:
    return natural_form([analysis.written(at, at + candidate.size - 1) for at in candidate.starts], language)

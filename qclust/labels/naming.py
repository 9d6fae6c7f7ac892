"""Giving each topic its label, and reshaping the tree where no label would be true."""

from collections.abc import Iterator, Sequence, Set
from itertools import chain, count, islice, starmap
from typing import NamedTuple

import numpy as np

from qclust.hierarchy.extraction import Group, Rule
from qclust.labels.descriptiveness import Counts, count_terms
from qclust.labels.scoring import FIT, NAME, TRUE_OF, UNUSABLE, prepare, rank
from qclust.labels.wording import capitalised, spell
from qclust.options import Options
from qclust.text.analysis import Analysis
from qclust.topics.features import Features, holders
from qclust.topics.membership import adopt, names_only_a_part

# The log-odds that a label needs. A child needs CHILD_ODDS. A top-level cluster needs TOP_ODDS, and less the larger
# its share of the list, since it is then worth showing under a plainer name. In a long list LEAST_ODDS is the floor.
TOP_ODDS, ODDS_PER_SHARE, LEAST_ODDS, CHILD_ODDS = 0.1, -15, -1.7, 0.4
SHORT_LIST = 30  # points; in a longer list, two may be alike by chance
SMALLEST, SMALLEST_CHILD, CHILD_SHARE = 3, 4, 0.05  # documents in such a list, and a child's least share of its parent
LISTED_SHARE, LISTED = 0.05, 4  # a cluster with this share of the points may be named by up to 4 parts
SUPPORTING_TERMS = 3


class _Name(NamedTuple):
    text: str
    terms: list[int]
    holders: np.ndarray  # the documents that hold its words


class _Named(NamedTuple):
    group: Group
    name: _Name
    counts: Counts
    candidates: np.ndarray


class Labeller:
    def __init__(self, text: Analysis, features: Features, copies: np.ndarray, rule: Rule, options: Options) -> None:
        self.text, self.features, self.copies, self.rule, self.options = text, features, copies, rule, options
        self.source, self.language = prepare(text, features, copies), text.language

    def label(self, groups: Sequence[Group]) -> list[Group]:
        root = count_terms(Group(np.arange(len(self.copies)), groups), self.features.sparse)
        return self._level(groups, root, "", [], 0)

    def _level(self, groups: Sequence[Group], parent: Counts, above: str, used: list[int], depth: int) -> list[Group]:
        """Labelled siblings. `above` is their parent's name, and `used` all their ancestors' terms."""
        given = not depth and self.options.decides_top_level()
        named = self._named(groups, parent, used, depth, given)
        named = [each for each in named if each.group.folder or each.name.text != above]  # as one subject might be
        folders = sum(bool(each.group.folder) for each in named)
        if depth and not folders and len(named) < 2:  # an only child narrows nothing down
            return []
        named, stray = named[: max(self.rule.max_clusters or len(named), folders)], np.zeros(len(self.copies), bool)
        stray[parent.points] = not given
        for each in named:
            stray[each.group.points] = False
        labelled = []
        for group, name, counts, candidates in named:
            free = np.zeros_like(stray) if group.folder else stray  # only a profile puts documents in a folder
            points, coverage = adopt(group.points, name.holders, free, self.copies, *self.features[:2])
            deeper = group.children and depth + 1 < self.options.max_depth
            children = self._level(group.children, counts, name.text, used + name.terms, depth + 1) if deeper else []
            label = name.text if group.folder else capitalised(name.text, self.language)
            terms = list(islice(self._supporting(candidates, {*used, *name.terms}), SUPPORTING_TERMS))
            labelled.append(Group(points, children, group.folder, label, coverage, terms))
        return labelled

    def _named(self, groups: Sequence[Group], parent: Counts, used: list[int], depth: int, given: bool) -> list[_Named]:
        """Name these siblings: folders first, then by size. A nameless one yields to its children; namesakes merge."""
        smallest = max(SMALLEST_CHILD, CHILD_SHARE * len(parent.points)) if depth else SMALLEST
        is_short = len(self.copies) <= SHORT_LIST
        any_size = given or is_short or self.options.min_cluster_size
        named: dict[str, _Named] = {}  # by folder, or by label
        keys: dict[object, str] = {}  # a label, or its set of terms → its key in `named`
        pending, repeats = sorted(groups, key=lambda group: not group.folder), np.array([*used, -1], np.int32)
        for group in pending:  # the list grows as it is read
            if not (any_size or group.folder or self._size(group) >= smallest):
                continue
            counts = count_terms(group, self.features.sparse)
            odds = TOP_ODDS + ODDS_PER_SHARE * len(group.points) / len(self.copies)
            odds = CHILD_ODDS if depth else odds if is_short else max(odds, LEAST_ODDS)
            candidates = rank(counts, parent, self.source, given, repeats, odds)
            fitting = starmap(self._name, self._names(candidates, FIT))
            if group.folder:
                name = self._name(own := group.folder.rpartition("/")[2], self.text.terms_in(own))._replace(terms=[])
            elif given:  # the caller has decided on these clusters, so each gets the best name that is left
                names = chain(self._names(candidates, UNUSABLE), ((f"Group {number}", []) for number in count(1)))
                name = self._name(*next(name for name in names if name[0].casefold() not in keys))
            elif best := next((name for name in fitting if not names_only_a_part(name.holders, group)), None):
                name = best
            elif not depth and (listing := self._listing(candidates, group)):
                name = listing
            else:
                pending += group.children
                continue
            same_words = frozenset([*name.terms, -1 - ("not" in name.text.lower().split())])  # "paid" isn't "not paid"
            marks = [name.text.casefold(), same_words] if name.terms and not given else [name.text.casefold()]
            key = group.folder or next((keys[mark] for mark in marks if mark in keys), f"/{name.text}")
            keys |= dict.fromkeys(marks, key)
            if key not in named:
                named[key] = _Named(group, name, counts, candidates)
            elif not (first := named[key].group).folder:
                both = Group(np.concatenate([first.points, group.points]), [first, group])
                named[key] = named[key]._replace(group=both, counts=count_terms(both, self.features.sparse))
        return sorted(named.values(), key=lambda each: (not each.group.folder, -self._size(each.group)))

    def _size(self, group: Group) -> int:
        return sum(self.copies[group.points].tolist())

    def _names(
        self, candidates: np.ndarray, grade: int, seen: Set[int] = frozenset()
    ) -> Iterator[tuple[str, list[int]]]:
        """The text and terms of those with at least this grade and with no term that is `seen`, best first."""
        for row, (own_grade, padded) in enumerate(zip(candidates["grade"].tolist(), candidates["terms"], strict=True)):
            is_new = own_grade >= grade and seen.isdisjoint(terms := padded.tolist())
            if is_new and not self.options.blocks(text := spell(candidates[row], self.text)):
                yield text, terms[: terms.index(-1)]

    def _name(self, text: str, terms: list[int]) -> _Name:
        return _Name(text, terms, holders(np.array([*terms, -1], np.int32), self.features.by_term))

    def _listing(self, candidates: np.ndarray, group: Group) -> _Name | None:
        """Only English has broad subjects. Elsewhere a broad cluster is named by its main parts: "Drap, couette"."""
        if len(self.source.subject_terms) or len(group.points) < max(LISTED_SHARE * len(self.copies), 2 * LISTED):
            return None
        left, parts = set(group.points.tolist()), list[_Name]()
        for name in (self._name(*each) for each in self._names(candidates, NAME)):
            holding = set(name.holders.tolist()).intersection(group.points.tolist())
            if len(holding & left) > max(len(holding) / 2, 1) and len(parts) < LISTED:
                parts, left = [*parts, name], left - holding
                if len(parts) > 1 and len(left) <= (1 - TRUE_OF) * len(group.points):
                    texts, terms, documents = zip(*parts, strict=True)
                    return _Name(", ".join(texts), list(chain(*terms)), np.unique(np.concatenate(documents)))
        return None

    def _supporting(self, candidates: np.ndarray, seen: set[int]) -> Iterator[str]:
        """The next best names, each with words that are new."""
        for text, terms in self._names(candidates, NAME, seen):
            if terms:
                seen.update(terms)
                yield text

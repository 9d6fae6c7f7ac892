"""Giving each topic its label, and reshaping the tree where no label would be true."""

from collections.abc import Iterator, Sequence, Set
from enum import Enum, auto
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
SUBTOPIC = 25  # points; a child this large is always large enough, and needs only LEAST_ODDS
SUPPORTING_TERMS = 3


class Shown(Enum):
    """Which top-level clusters are shown."""

    NAMED = auto()  # those that one name fits
    LARGE = auto()  # large ones too, since an encoder finds topics whose documents share no phrase
    ALL = auto()


class _Name(NamedTuple):
    text: str
    terms: list[int]
    holders: np.ndarray  # the documents that hold its words
    is_listing: bool = False

    def marks(self) -> list[object]:
        """Two names that share one of these say the same. But "paid" isn't "not paid"."""
        same_words = frozenset(self.terms), "not" in self.text.lower().split()
        return [self.text.casefold(), same_words] if self.terms else [self.text.casefold()]


class _Named(NamedTuple):
    group: Group
    name: _Name
    counts: Counts
    candidates: np.ndarray


class Labeller:
    def __init__(
        self, text: Analysis, features: Features, copies: np.ndarray, rule: Rule, options: Options, shown: Shown
    ) -> None:
        self.text, self.features, self.copies, self.rule, self.options = text, features, copies, rule, options
        self.source, self.language, self.shown = prepare(text, features, copies), text.language, shown

    def label(self, groups: Sequence[Group], beside: Sequence[np.ndarray] = ()) -> list[Group]:
        """`beside` has the points of clusters that are labelled apart, which these must not adopt."""
        points = np.arange(len(self.copies))
        points = np.delete(points, np.concatenate(beside)) if beside else points
        root = count_terms(Group(points, groups), self.features.sparse)
        return self._level(groups, root, "", [], 0)

    def relabel(self, group: Group, label: str) -> Group:
        """The group under a label from elsewhere."""
        holds = np.isin(group.points, self._name(label, self.text.terms_in(label)).holders)
        return group._replace(label=label, coverage=float(np.average(holds, weights=self.copies[group.points])))

    def _level(self, groups: Sequence[Group], parent: Counts, above: str, used: list[int], depth: int) -> list[Group]:
        """Labelled siblings. `above` is their parent's name, and `used` all their ancestors' terms."""
        given = not depth and self.shown is Shown.ALL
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
            spent = used if name.is_listing else used + name.terms  # the parts that it lists may be its children
            children = self._level(group.children, counts, name.text, spent, depth + 1) if deeper else []
            label = name.text if group.folder else capitalised(name.text, self.language)
            terms = list(islice(self._supporting(candidates, {*used, *name.terms}), SUPPORTING_TERMS))
            labelled.append(Group(points, children, group.folder, label, coverage, terms))
        return labelled

    def _named(self, groups: Sequence[Group], parent: Counts, used: list[int], depth: int, given: bool) -> list[_Named]:
        """Name these siblings: folders first, then by size. A nameless one yields to its children; namesakes merge."""
        smallest = min(max(SMALLEST_CHILD, CHILD_SHARE * len(parent.points)), SUBTOPIC) if depth else SMALLEST
        any_size = given or len(self.copies) <= SHORT_LIST or self.options.min_cluster_size
        named: dict[str, _Named] = {}  # by folder, or by label
        keys: dict[object, str] = {}  # a label, or its set of terms → its key in `named`

        def is_free(name: _Name) -> bool:
            return keys.keys().isdisjoint(name.marks())

        pending, repeats = sorted(groups, key=lambda group: not group.folder), np.array([*used, -1], np.int32)
        for group in pending:  # the list grows as it is read
            if not (any_size or group.folder or self._size(group) >= smallest):
                continue
            counts = count_terms(group, self.features.sparse)
            candidates = rank(counts, parent, self.source, False, repeats, self._least_odds(group, depth))
            is_subtopic = depth > 0 and len(group.points) >= SUBTOPIC
            names = self._true_names(candidates, group, self._most_listed(group, depth))
            if group.folder:
                name = self._name(own := group.folder.rpartition("/")[2], self.text.terms_in(own))._replace(terms=[])
            elif given:  # the caller has decided on these clusters, so each gets the best name that is left
                name = next(filter(is_free, chain(names, self._last_resorts(counts, parent, repeats))))
            elif best := next(names, None):
                # Subtopics often share their best name, and merging them would only restore their parent.
                name = next(filter(is_free, chain([best], names)), best) if is_subtopic else best
            else:
                pending += group.children
                continue
            marks = name.marks()
            key = group.folder or next((keys[mark] for mark in marks if mark in keys), f"/{name.text}")
            keys |= dict.fromkeys(marks, key)
            if key not in named:
                named[key] = _Named(group, name, counts, candidates)
            elif not (first := named[key].group).folder:
                both = Group(np.concatenate([first.points, group.points]), [first, group])
                named[key] = named[key]._replace(group=both, counts=count_terms(both, self.features.sparse))
        return sorted(named.values(), key=lambda each: (not each.group.folder, -self._size(each.group)))

    def _least_odds(self, group: Group, depth: int) -> float:
        if depth:
            return CHILD_ODDS if len(group.points) < SUBTOPIC else LEAST_ODDS
        odds = TOP_ODDS + ODDS_PER_SHARE * len(group.points) / len(self.copies)
        return odds if len(self.copies) <= SHORT_LIST else max(odds, LEAST_ODDS)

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

    def _true_names(self, candidates: np.ndarray, group: Group, most_listed: int) -> Iterator[_Name]:
        for name in starmap(self._name, self._names(candidates, FIT)):
            if not names_only_a_part(name.holders, group):
                yield name
        if most_listed and (listing := self._listing(candidates, group, most_listed)):
            yield listing

    def _last_resorts(self, counts: Counts, parent: Counts, repeats: np.ndarray) -> Iterator[_Name]:
        yield from starmap(self._name, self._names(rank(counts, parent, self.source, True, repeats, 0.0), UNUSABLE))
        yield from (self._name(f"Group {number}", []) for number in count(1))

    def _most_listed(self, group: Group, depth: int) -> int:
        """How many parts a cluster's label may list.

        An English cluster that no phrase or subject fits is usually a mixture, so it gets no list and is hidden.
        That doesn't hold for one that an encoder has found.
        """
        if depth:
            return 2 if self.features.is_encoded and len(group.points) >= SUBTOPIC else 0
        is_large = len(group.points) >= max(LISTED_SHARE * len(self.copies), 2 * LISTED)
        is_one_topic = self.shown is Shown.LARGE or not len(self.source.subject_terms)
        return LISTED if self.shown is Shown.ALL or (is_large and is_one_topic) else 0

    def _listing(self, candidates: np.ndarray, group: Group, most: int) -> _Name | None:
        """A broad cluster's main parts: "Drap, couette". An ellipsis says that they are only examples."""
        members = set(group.points.tolist())
        left, parts, most_left = members, list[_Name](), (1 - TRUE_OF) * len(members)
        for name in starmap(self._name, self._names(candidates, NAME)):
            holding = members.intersection(name.holders.tolist())
            is_new = not any({*name.terms} <= {*part.terms} for part in parts)
            if is_new and len(holding & left) > max(len(holding) / 2, 1):
                parts, left = [*parts, name], left - holding
                if len(parts) == most or (len(parts) > 1 and len(left) <= most_left):
                    break
        if not parts or ((len(parts) < 2 or len(left) > most_left) and self.shown is Shown.NAMED):
            return None
        texts, terms, documents, _ = zip(*parts, strict=True)
        text = ", ".join(texts) + "…" * (len(left) > most_left)
        return _Name(text, list(chain(*terms)), np.unique(np.concatenate(documents)), is_listing=True)

    def _supporting(self, candidates: np.ndarray, seen: set[int]) -> Iterator[str]:
        """The next best names, each with words that are new."""
        for text, terms in self._names(candidates, NAME, seen):
            if terms:
                seen.update(terms)
                yield text

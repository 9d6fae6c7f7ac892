"""The query for a log template: it requires the constant text, and then whatever keeps other templates' lines out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from qclust import Cluster, Tree
from qclust.logs.templates import PART_BREAK, SLOT
from qclust.logs.words import LEVELS, OUTCOMES
from qclust_index.engine import Json, encoded
from qclust_index.queries.conditions import Condition, Field
from qclust_index.queries.dsl import terms
from qclust_index.queries.targets import not_indexed
from qclust_index.queries.vocabulary import Rule

MAX_TEMPLATES = 2_000  # that get a query; the engine runs each one over the matches
MAX_PHRASES = 8  # of one template in one field, before any are added to tell it from others
MAX_ADDED = 30  # conditions that tell a template from others
MIN_WORDS = 3  # with fewer that stand alone, those that touch a slot are required too
FEW_VALUES = 3  # a field with so few in one template, such as the level, is required to have one of them
FAMILIAR = 20  # lines in the sample; more of a template that has so many would tell little

_GLUED = re.compile(rf"(?:\w|{re.escape(SLOT)})++")


def template_rules(tree: Tree, docs: list[Json], named: dict[str, str], types: dict[str, Json]) -> dict[int, Rule]:
    """A rule for each template that has something to search for, by its place in the tree."""
    fields = [Field(docs, path, named.get(path, path), types) for path in tree.fields]
    if lost := [
        field.name for field in fields if not field.is_indexed() and (field is fields[0] or field.name in named)
    ]:
        raise not_indexed(lost)
    fields = [field for field in fields if field.is_indexed()]
    templates = [_Template(cluster, fields) for cluster in tree.clusters[:MAX_TEMPLATES]]
    owners = {row: template for template in templates for row in template.members}
    rules, seen = {}, set()
    for place, template in enumerate(templates):
        if template.required and (key := encoded((rule := template.rule(owners, len(docs))).filter)) not in seen:
            seen.add(key)  # two templates that differ only in what the engine doesn't index end up with one query
            rules[place] = rule
    return rules


class _Template:
    def __init__(self, cluster: Cluster, fields: list[Field]) -> None:
        self.cluster, self.fields, self.members = cluster, fields, frozenset(cluster.members)
        self.constants = [text for part in cluster.label.split(PART_BREAK) for text in part.split(SLOT)]
        self.required = [each for field in fields for each in self._marks(field) or self._whole_values(field)]

    def rule(self, owners: dict[int, "_Template"], size: int) -> Rule:
        required = list(self.required)
        excluded = [each for field in self.fields if (each := field.present()).rows.isdisjoint(self.members)]
        strays = frozenset.intersection(*(each.rows for each in required)) - self.members
        strays = strays.difference(*(each.rows for each in excluded))
        most = len(required) + len(excluded) + MAX_ADDED
        for each in filter(None, self._ways_to_tell(strays, owners)):
            if not strays or len(required) + len(excluded) == most:
                break
            if self.members <= each.rows and not strays <= each.rows:
                required.append(each)
                strays &= each.rows
            elif self.members.isdisjoint(each.rows) and not strays.isdisjoint(each.rows):
                excluded.append(each)
                strays -= each.rows
        query = _query([each.query for each in required], [each.query for each in excluded])
        matched = np.zeros(size, bool)
        matched[list(self.members | strays)] = True
        return Rule(
            query, query, matched, _query([query], self._surprises()) if len(self.members) >= FAMILIAR else None
        )

    def _marks(self, field: Field) -> list[Condition]:
        """The template's text and level, as far as all its lines have them in this field."""
        levels = [word for word in self._shared_words(field) if LEVELS.get(word.lower()) in self.cluster.terms[:1]]
        levels = [word for word in levels if len(word) > 2][:1]
        if not field.text:
            return self._held([self._pattern(field, levels)])
        runs = self._held(chain.from_iterable(self._phrases(field, text) for text in self._whole_runs()))
        glued = [word.replace(SLOT, "*") for word in _GLUED.findall(self.cluster.label.lower()) if SLOT in word]
        runs += self._held(field.word_like(word) for word in glued if any(map(str.isalpha, word)))
        runs += self._held(self._statuses(field))
        # Not every analyzer cuts a word out of "size=12", so those come last.
        if sum(len(field.words(run)) for run in self._whole_runs()) < MIN_WORDS or not runs:
            runs += self._held(map(field.phrase, self.constants))
        return _needed(runs)[:MAX_PHRASES] + self._held(map(field.phrase, levels)) if runs else []

    def _whole_runs(self) -> Iterator[str]:
        """The runs of constant words that have a space on both sides."""
        for part in self.cluster.label.split(PART_BREAK):
            chunks = ["\n" if SLOT in chunk else chunk for chunk in part.split()]
            yield from " ".join(chunks).split("\n")

    def _phrases(self, field: Field, run: str) -> list[Condition]:
        """A run as one phrase or, if the lines write it otherwise, as JSON does with quotes, word by word."""
        return self._held([field.phrase(run)]) or self._held(map(field.phrase, run.split()))

    def _statuses(self, field: Field) -> Iterator[Condition | None]:
        """A status alone would also match a size or an id, so it is sought after the values that stand before it."""
        for values, after in zip(self.cluster.slots, self.cluster.label.split(SLOT)[1:], strict=False):
            if "".join(field.words(after)).isdigit() and len(values) <= FEW_VALUES < len(self.members):
                yield field.any_phrase(value + after for value in values)

    def _pattern(self, field: Field, levels: list[str]) -> Condition | None:
        values = {field.values[row] or "" for row in self.members}
        parts = [text for text in self.constants if any(map(str.isalnum, text))]
        parts = [
            each for text in parts for each in ([text] if all(text in value for value in values) else text.split())
        ]
        in_header = parts and all(0 <= value.find(level) < value.find(parts[0]) for value in values for level in levels)
        return field.pattern([*levels, *parts] if in_header else parts, self.members)

    def _whole_values(self, field: Field) -> list[Condition]:
        values = {field.values[row] for row in self.members}
        if field is self.fields[0] and field.keyword or len(values) > FEW_VALUES or None in values:
            return []
        return self._held([field.one_of({value for value in values if value is not None})])

    def _ways_to_tell(self, strays: frozenset[int], owners: dict[int, "_Template"]) -> Iterator[Condition | None]:
        """Conditions that may tell these strays from the members, the ones likeliest to hold for new lines first."""
        rivals = list(dict.fromkeys(owners[row] for row in sorted(strays) if row in owners))
        for field in self.fields:
            yield from map(field.phrase, [*self.constants, *self.cluster.terms])
        theirs = chain.from_iterable(rival.required for rival in rivals)
        yield from sorted(theirs, key=lambda each: -len(each.rows & strays))
        for field in self.fields:
            yield from map(field.phrase, chain.from_iterable(rival.constants for rival in rivals))
            yield self._pattern(field, [])
        for field in self.fields:
            some = [rival.members & strays for rival in rivals] + [{row} for row in sorted(strays - owners.keys())]
            words = chain(self._shared_words(field), *(_shared_words(field, rows) for rows in some[:MAX_ADDED]))
            yield from map(field.containing, sorted(dict.fromkeys(words), key=lambda word: not word.isalpha()))

    def _surprises(self) -> list[Json]:
        """A phrase can't rule out further words, as in "not finished". So outcomes that no member has are sought."""
        queries = []
        for field in self.fields:
            if field.text and any(len(field.lines[row].split()) > 1 for row in self.members):
                unseen = [word for word in OUTCOMES if self.members.isdisjoint(field.rows_with.get(word, ()))]
                queries.append(field.text.reach(terms(field.text.name, unseen)))
        return queries

    def _shared_words(self, field: Field) -> list[str]:
        return _shared_words(field, self.members)

    def _held(self, conditions: Iterable[Condition | None]) -> list[Condition]:
        return [each for each in conditions if each and self.members <= each.rows]


def _shared_words(field: Field, rows: Iterable[int]) -> list[str]:
    """The words that all these lines have: as the analyzer gives them or, for a keyword, as they are written."""
    texts = (field.lines[row].split() if field.text else re.findall(r"\w+", field.values[row] or "") for row in rows)
    return sorted(set.intersection(*map(set, texts)))


def _needed(conditions: list[Condition]) -> list[Condition]:
    """Each once, those that match the fewest lines first."""
    return sorted({encoded(each.query): each for each in conditions}.values(), key=lambda each: len(each.rows))


def _query(required: list[Json], excluded: list[Json]) -> Json:
    return {"bool": {"filter": required} | ({"must_not": excluded} if excluded else {})}

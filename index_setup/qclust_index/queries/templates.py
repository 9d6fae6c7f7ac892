"""The query for a log template: it requires the constant text, and then whatever keeps other templates' lines out."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse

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
MAX_PHRASES = 8  # of a template's own text in one field
MAX_CONDITIONS = 40  # in all, with those that tell it from other templates
FEW_WORDS = 3  # so few may well turn up in another event's lines
FEW_VALUES = 3  # of a field or a slot; a query can list so many
FAMILIAR = 20  # lines in the sample; more of a template that has so many would tell little

# Those of the engine's `english` analyzer, but for "no" and "not", which a filter can't do without.
_STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it of on or such that the their then there these they this to "  # noqa: SIM905
    "was will with".split()
)
_LEVEL = re.compile(r"\[?[A-Za-z]{3,}+[]:]?")
_GLUED = re.compile(rf"(?:\w|{re.escape(SLOT)})++")


def template_rules(tree: Tree, docs: list[Json], named: dict[str, str], types: dict[str, Json]) -> dict[int, Rule]:
    """A rule for each template that has something to search for, by its place in the tree."""
    read = [Field(docs, path, named.get(path, path), types) for path in tree.fields]
    needed = [field for field in read if field is read[0] or field.name in named]  # the first holds the message
    if lost := [field.name for field in needed if not field.is_indexed()]:
        raise not_indexed(lost)
    fields = [field for field in read if field.is_indexed()]
    templates = [_Template(cluster, fields) for cluster in tree.clusters[:MAX_TEMPLATES]]
    owners = {row: template for template in templates for row in template.members}
    rules = {place: template.rule(owners, len(docs)) for place, template in enumerate(templates) if template.required}
    # A template with hardly any text, such as "<*> · ERROR", may match more of the others' lines than of its own.
    rules = {place: rule for place, rule in rules.items() if rule.matched.sum() <= 2 * len(templates[place].members)}
    # Templates that differ only in what the engine doesn't index, such as case, match the same lines. The first stays.
    return dict({rule.matched.tobytes(): (place, rule) for place, rule in reversed(rules.items())}.values())


class _Template:
    def __init__(self, cluster: Cluster, fields: list[Field]) -> None:
        self.cluster, self.fields, self.members = cluster, fields, frozenset(cluster.members)
        parts = cluster.label.split(PART_BREAK)
        self.constants = [text for part in parts for text in part.split(SLOT) if any(map(str.isalnum, text))]
        # The runs of constant words that touch no slot. Any analyzer finds these again, unlike "size" in "size=12".
        spaced = (" ".join("\n" if SLOT in chunk else chunk for chunk in part.split()) for part in parts)
        self.runs = [run for part in spaced for run in part.split("\n")]
        self.required = [each for field in fields for each in self._whole_value(field) or self._own_text(field)]

    def rule(self, owners: dict[int, "_Template"], size: int) -> Rule:
        required = list(self.required)
        excluded = [field.present for field in self.fields if self.members.isdisjoint(field.present.rows)]
        matched = frozenset.intersection(*(each.rows for each in required))
        strays = matched.difference(self.members, *(each.rows for each in excluded))
        for each in filter(None, self._ways_to_tell(strays, owners) if strays else ()):
            if self.members <= each.rows and not strays <= each.rows:
                required.append(each)
                strays &= each.rows
            elif self.members.isdisjoint(each.rows) and not strays.isdisjoint(each.rows):
                excluded.append(each)
                strays -= each.rows
            if not strays or len(required) + len(excluded) >= MAX_CONDITIONS:
                break
        query = _query([each.query for each in required], [each.query for each in excluded])
        holds = np.zeros(size, bool)
        holds[list(self.members | strays)] = True
        familiar = _query([query], list(self._unseen_outcomes())) if len(self.members) >= FAMILIAR else None
        return Rule(query, query, holds, familiar, is_loose=len(" ".join(self.constants).split()) <= FEW_WORDS)

    def _whole_value(self, field: Field) -> list[Condition]:
        """For a level, a status, or a message that is always the same word."""
        values = {field.values[row] or "" for row in self.members}
        varies = field is self.fields[0] and self.cluster.slots
        if varies or len(values) > FEW_VALUES or any(len(value.split()) != 1 for value in values):
            return []
        return self._held([field.one_of(values)])

    def _own_text(self, field: Field) -> list[Condition]:
        """The template's text and level, as far as all its lines have them in this field."""
        if not field.text:
            return self._held([self._pattern(field)])
        found = []
        for run in filterfalse(_may_be_dropped, self.runs):
            found += self._held([field.phrase(run)]) or self._by_word(field, run)
        if not found or len(field.words(" ".join(self.runs))) < FEW_WORDS:
            found += self._held(map(field.phrase, filterfalse(_may_be_dropped, self.constants)))
        found += self._held(chain(self._glued_words(field), self._statuses(field)))
        rarest = sorted({encoded(each.query): each for each in found}.values(), key=lambda each: len(each.rows))
        return rarest[:MAX_PHRASES] + self._held(map(field.phrase, self._level(field))) if found else []

    def _by_word(self, field: Field, run: str) -> list[Condition]:
        """For a run that is no phrase of the lines, as when the analyzer takes "INFO:root:Started" for one word."""
        endings = tuple(field.words(run))
        words = [word for word in field.shared_words(self.members) if word.endswith(endings)]
        return self._held(map(field.phrase, filterfalse(_may_be_dropped, words)))

    def _glued_words(self, field: Field) -> Iterator[Condition | None]:
        for word in _GLUED.findall(self.cluster.label.lower()):
            if SLOT in word and any(map(str.isalpha, word)):
                yield field.word_like(word.replace(SLOT, "*"))

    def _statuses(self, field: Field) -> Iterator[Condition | None]:
        """A status alone would also match a size or an id, so it is sought after the values that stand before it."""
        for values, after in zip(self.cluster.slots, self.cluster.label.split(SLOT)[1:], strict=False):
            if "".join(field.words(after)).isdigit() and len(values) <= FEW_VALUES < len(self.members):
                yield field.any_phrase(value + after for value in values)

    def _level(self, field: Field) -> list[str]:
        """The level as the lines write it, unless that is a letter or a number, which could be anything."""
        words = _LEVEL.findall(min(field.values[row] or "" for row in self.members))
        return [word for word in words if LEVELS.get(word.strip("[]:").lower()) in self.cluster.terms[:1]][:1]

    def _pattern(self, field: Field) -> Condition | None:
        values = {field.values[row] or "" for row in self.members}
        parts = []
        for text in self.constants:  # word by word if the lines space it otherwise
            parts += [text] if all(text in value for value in values) else text.split()
        level = self._level(field)
        if level and parts and all(0 <= value.find(level[0]) < value.find(parts[0]) for value in values):
            parts = level + parts
        return field.pattern(parts, self.members)

    def _ways_to_tell(self, strays: frozenset[int], owners: dict[int, "_Template"]) -> Iterator[Condition | None]:
        """Conditions that may tell these strays from the members, the likeliest to hold for new lines first."""
        rivals = list(dict.fromkeys(owners[row] for row in sorted(strays) if row in owners))
        for field in self.fields:
            yield from map(field.phrase, [*self.constants, *self.cluster.terms])
        theirs = [each for rival in rivals for each in rival.required]
        yield from sorted(theirs, key=lambda each: -len(each.rows & strays))
        for field in self.fields:
            yield from (field.phrase(text) for rival in rivals for text in rival.constants)
            yield self._pattern(field)
        groups = [self.members, *(rival.members & strays for rival in rivals), *({row} for row in sorted(strays))]
        for field in self.fields:
            for rows in groups[:MAX_CONDITIONS]:
                texts = field.shared_words(rows) + field.shared_pairs(rows)
                # A number alone, such as a level's, would also be found in a time or an id.
                yield from map(field.containing, sorted(texts, key=lambda text: (text.isdigit(), not text.isalpha())))

    def _unseen_outcomes(self) -> Iterator[Json]:
        """Phrases can't rule out a further word, as in "not finished". A line with a new outcome is worth drawing."""
        for field in self.fields:
            if field.text and any(" " in (field.values[row] or "") for row in self.members):
                unseen = [word for word in OUTCOMES if self.members.isdisjoint(field.rows_with.get(word, ()))]
                yield field.text.reach(terms(field.text.name, unseen))

    def _held(self, conditions: Iterable[Condition | None]) -> list[Condition]:
        return [each for each in conditions if each and self.members <= each.rows]


def _may_be_dropped(text: str) -> bool:
    """Whether a text has only stop words. An analyzer that drops those finds no such phrase."""
    return _STOP_WORDS.issuperset(re.findall(r"\w+", text.lower()))


def _query(required: list[Json], excluded: list[Json]) -> Json:
    return {"bool": {"filter": required} | ({"must_not": excluded} if excluded else {})}

"""The query for a group of records: it requires words that the members share, and excludes some of similar groups'."""

import math
import re
from collections.abc import Iterator
from functools import cache
from os.path import commonprefix
from typing import NamedTuple

import msgspec
import numpy as np
import regex

from qclust import Options
from qclust.text.languages import ballots
from qclust.text.scripts import IDEOGRAPHS
from qclust_index.engine import Json
from qclust_index.fields import matches
from qclust_index.queries.targets import Target
from qclust_index.queries.vocabulary import Rule, Term, Vocabulary, chunks_in, words_in

SHARED = 0.9  # of the members must have a word for it to count as shared, which allows for typos in the rest
MIN_WORDS, MAX_WORDS = 3, 12  # in a query: fewer would match other groups outside the sample
MAX_CANDIDATES = 100  # the rarest shared words, among which a query's are chosen
MAX_PATTERN_WORDS, MAX_PATTERN_CHARS = 8, 200  # the engine refuses a pattern that is too complex

_DIGIT = re.compile(r"\d")
_UNSPACED = regex.compile(f"[{IDEOGRAPHS}]")


class Condition(NamedTuple):
    term: Term
    holds: np.ndarray  # (documents,)
    is_pattern: bool = False  # on a keyword, where * stands for any text
    written: str | None = None  # the word as all members write it between spaces, which any analyzer finds again


def record_rules(vocabulary: Vocabulary, groups: list[np.ndarray], options: Options, budget: int) -> dict[int, Rule]:
    by_term = vocabulary.holds.tocsc()
    steady = np.array([not (options.mask_digits and _DIGIT.search(term.text)) for term in vocabulary.terms], bool)
    frequency, indexed = by_term.sum(axis=0), _surely_indexed(vocabulary.terms)

    def condition(number: int, written: dict[Target, dict[str, str]]) -> Condition:
        holds = np.zeros(by_term.shape[0], bool)
        holds[by_term.indices[by_term.indptr[number] : by_term.indptr[number + 1]]] = True
        term = vocabulary.terms[number]
        return Condition(term, holds, written=written[term.target].get(term.text.lower()))

    rules, seen = {}, set()
    for place, members in enumerate(groups):
        room = min(budget // (len(groups) - place), MAX_WORDS)
        uses = vocabulary.holds[members].sum(axis=0) * steady
        enough = max(min(math.ceil(SHARED * len(members)), uses.max(initial=0)), len(members) / 2)
        numbers = np.flatnonzero(uses >= enough)
        numbers = np.sort(numbers[np.argsort(frequency[numbers], kind="stable")[:MAX_CANDIDATES]])
        written = {target: _between_spaces(column, members) for target, column in vocabulary.values.items()}
        shared = [condition(number, written) for number in numbers.tolist()]
        shared += _patterns(vocabulary, members, {each.term.target for each in shared}, options.mask_digits)
        if not (required := _required(shared, members, room)):
            continue
        matched = np.all([each.holds for each in required], axis=0)
        excluded: list[Condition] = []
        while _cost(required + excluded) < room:
            # A query for the line "warning" also matches "warning: disk is full", unless it excludes "disk".
            marks = vocabulary.holds[matched].sum(axis=0) * (steady & (uses == 0))
            if not marks.any():
                break
            excluded.append(condition(int(np.lexsort((-marks, ~(indexed & (marks > 0))))[0]), written))
            matched &= ~excluded[-1].holds
        query = _query(required, excluded, vocabulary, members)
        if (encoded := msgspec.json.encode(query)) not in seen:  # two groups can end up with one query
            seen.add(encoded)
            rules[place] = Rule(query, query, matched)
            budget -= _cost(required + excluded)
    return rules


def _required(shared: list[Condition], members: np.ndarray, room: int) -> list[Condition]:
    """The conditions to require, in up to `room` clauses.

    First come those that exclude the most non-members (`strangers`). Then come more words of the field with the most
    shared text (`message`), to exclude non-members that the sample doesn't hold.
    """
    if not shared:
        return []
    targets = [each.term.target for each in shared]
    message = max(targets, key=lambda target: sum(len(each.term.text) for each in shared if each.term.target == target))
    in_message = np.array([target == message for target in targets])
    holds = np.array([each.holds for each in shared])
    strangers = np.ones(holds.shape[1], bool)
    strangers[members] = False
    complete = holds[:, members].all(axis=1)
    # A word cut out of "size=12" is a last resort, since not every analyzer cuts there.
    safe = np.array([bool(each.written) or not each.term.target.analyzed for each in shared])
    safe |= (safe & in_message).sum() < 2
    safe &= _surely_indexed([each.term for each in shared])
    chosen: list[int] = []
    while True:
        kept_out = (~holds[:, strangers]).sum(axis=1) * np.where(safe, len(strangers), 1)
        gains = kept_out + 0.5 * (safe & in_message & (complete | (len(chosen) < MIN_WORDS)))
        gains[chosen] = 0
        best = int(gains.argmax())
        if not gains[best] or _cost([shared[number] for number in [*chosen, best]]) > room:
            return [shared[number] for number in sorted(chosen)]
        chosen.append(best)
        strangers &= holds[best]


def _surely_indexed(terms: list[Term]) -> np.ndarray:
    """False for each term that may be a stop word. An analyzer may drop it, and then it tells no records apart."""
    words = [term.text.lower() for term in terms]
    stop_words = np.array(ballots(words)[0], bool) | np.array(
        [len(word) == 1 and word.isalpha() for word in words], bool
    )
    return ~(stop_words & np.array([term.target.analyzed for term in terms], bool))


def _cost(conditions: list[Condition]) -> int:
    """In clauses. A pair of Chinese characters takes two, since the standard analyzer makes a word of each."""
    return sum(1 + bool(each.term.target.analyzed and _UNSPACED.match(each.term.text)) for each in conditions)


def _patterns(vocabulary: Vocabulary, members: np.ndarray, done: set[Target], mask_digits: bool) -> Iterator[Condition]:
    """For each keyword whose values differ among the members, what those have in common."""
    for target, column in vocabulary.values.items():
        if target.analyzed or target in done or not all(column[row] for row in members):
            continue
        if pattern := _pattern([column[row][0] for row in members], mask_digits):
            fits = cache(lambda value, pattern=pattern: matches(pattern, value))
            yield Condition(Term(target, pattern), np.array([any(map(fits, values)) for values in column]), True)


def _pattern(values: list[str], mask_digits: bool) -> str | None:
    """A wildcard pattern of the values' common start, which spares the engine a scan, and then their common words."""
    common = commonprefix(values)[:MAX_PATTERN_CHARS]  # noqa: RUF071 (these are no paths)
    start = re.split(r"[*\d]" if mask_digits else r"\*", common)[0]
    parts, ends = [start], [len(start)] * len(values)
    for word in re.findall(r"\b[^\W\d]{2,30}\b", values[0][len(start) : MAX_PATTERN_CHARS]):
        found = [value.find(word, end) for value, end in zip(values, ends, strict=True)]
        if min(found) >= 0 and len(parts) <= MAX_PATTERN_WORDS:
            parts.append(word)
            ends = [at + len(word) for at in found]
    return "*".join(parts) + "*" if any(map(str.isalpha, "".join(parts))) else None


def _query(required: list[Condition], excluded: list[Condition], vocabulary: Vocabulary, members: np.ndarray) -> Json:
    clauses: list[Json] = []
    words: dict[Target, list[str]] = {}
    for (target, text), _, is_pattern, written in required:
        if is_pattern:
            clauses.append(target.reach({"wildcard": {target.name: re.sub(r"[?\\]", r"\\\g<0>", text)}}))
        elif target.analyzed:
            words.setdefault(target, []).append(written or text)
        else:
            clauses.append(Term(target, text).query())
    for target, texts in words.items():
        texts.sort(key=" ".join(vocabulary.values[target][members[0]]).find)  # so that they read as the line does
        apart = target.nested and any(vocabulary.values[target][row][1:] for row in members)
        # The words go in one query, which still matches if the analyzer drops one of them. They are kept apart only
        # where each may be in a different nested object.
        for text in texts if apart else [" ".join(texts)]:
            clauses.append(target.reach({"match": {target.name: {"query": text, "operator": "and"}}}))
    return {"bool": {"filter": clauses} | ({"must_not": [each.term.query() for each in excluded]} if excluded else {})}


def _between_spaces(column: list[list[str]], members: np.ndarray) -> dict[str, str]:
    """The words that stand alone in every member, each with the case and punctuation that they all give it."""
    chunks = sorted(set.intersection(*(set(chunks_in(column[row])) for row in members)))
    return {found[0].lower(): chunk for chunk in chunks if len(found := words_in(chunk)) == 1}

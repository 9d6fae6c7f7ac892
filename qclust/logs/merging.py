"""Finding the values that are words, such as users' names, by comparing forms.

Each form is tried with some of its words hidden. Where that makes several forms the same, the hidden words are
weighed: a few names prove a slot, while ordinary words are more likely to be the wording of different events.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from math import fsum, inf
from statistics import fmean
from typing import NamedTuple

from qclust.logs.forms import MASK, TOKEN, Form
from qclust.logs.words import STATUS_KEYS, cached, is_outcome, last_part
from qclust.text import grammar
from qclust.text.languages import ENGLISH

# How much one filler of a place says that the place is a slot.
NAME = 2.0  # a person's or a place's name, or a word that fills a slot elsewhere
UNKNOWN = 1.5  # not in the lexicon; in a message that isn't English, such a word counts as a NOUN
NOUN = 0.5  # also a name from the program's code, such as maxSize
WORDING = 0.125  # a verb, an adjective, or a constant in capitals
VALUE = 3.0  # a plain value, as when one user is called test7

# The weight that proves a slot: anywhere, after a word that a name tends to follow, and after a key such as `pod=`.
PROOF, PROOF_AFTER_NAMING, PROOF_AFTER_KEY = 4.0, 1.5, 1.0
NAMING = {"user", "username", "account", "host", "hostname", "tenant", "table", "database", "queue", "topic"}

MAX_HIDDEN = 5  # words at once
MAX_TRIED = 12  # of a form's words, the rarest
MAX_ROUNDS = 8  # a slot that one round finds can show the next where another is

_WEIGHTS = {grammar.NAME: NAME, grammar.NOUN: NOUN, grammar.PLURAL: NOUN, grammar.GERUND: NOUN}
_WEIGHTS |= dict.fromkeys((grammar.VERB, grammar.ADJECTIVE, grammar.NUMBER), WORDING)
_LINKING = {"is", "to", "now", "changed", "from"}  # between a status key and its word: "state changed to idle"

Words = tuple[str, ...]
Chooser = Callable[[Words, Counter[str]], list[set[int]]]  # gives the sets of places that are worth hiding


class Pattern(NamedTuple):
    level: str
    logger: str
    tokens: Words  # with one mask for each run of values


Members = dict[Pattern, list[Words]]  # the patterns that a candidate covers, each with what it has in the masks' places


class Event(NamedTuple):
    level: str
    logger: str
    words: Words  # without the masks, so that an optional value such as "(5 KB)" splits nothing


def group_by_event(forms: Iterable[Form]) -> dict[Event, list[Form]]:
    patterns: dict[Pattern, list[Form]] = defaultdict(list)
    for form in forms:
        patterns[Pattern(form.level, form.logger, _hide(TOKEN.findall(form.text), set())[0])].append(form)
    known: set[str] = set()
    # Unique words go first. That is quick, and leaves few patterns even if every line has an id made of letters.
    for choose in [_unique_words, *[_rare_words] * MAX_ROUNDS]:
        wider, fillers = _widen(patterns.keys(), choose, known)
        if not wider and choose is _rare_words:
            break
        known |= fillers
        before, patterns = patterns, defaultdict(list)
        for pattern, own in before.items():
            patterns[wider.get(pattern, pattern)] += own
    events: dict[Event, list[Form]] = defaultdict(list)
    for (level, logger, tokens), own in patterns.items():
        events[Event(level, logger, tuple(token for token in tokens if token != MASK))] += own
    return events


def _widen(patterns: Set[Pattern], choose: Chooser, known: Set[str]) -> tuple[dict[Pattern, Pattern], set[str]]:
    """A wider pattern for each one that has a proven slot among its words, and the words that fill those slots."""
    frequency = Counter(token for pattern in patterns for token in set(pattern.tokens))
    candidates: dict[Pattern, Members] = defaultdict(dict)
    for pattern in patterns:
        for places in choose(pattern.tokens, frequency):
            tokens, fillers = _hide(pattern.tokens, places)
            candidates[Pattern(pattern.level, pattern.logger, tokens)][pattern] = fillers
    for candidate in candidates.keys() & patterns:
        candidates[candidate][candidate] = _hide(candidate.tokens, set())[1]

    shared = [each for each, members in candidates.items() if len(members) > 1]
    wider: dict[Pattern, Pattern] = {}
    found: set[str] = set()
    # The pattern that keeps the most words goes first, so that none hides more than it must.
    for candidate in sorted(shared, key=lambda each: (each.tokens.count(MASK) - len(each.tokens), each)):
        members = {each: fillers for each, fillers in candidates[candidate].items() if each not in wider}
        for member, fillers in _proven(candidate.tokens, members, known).items():
            if member != candidate:
                wider[member] = candidate
                found.update(filler[0] for filler in fillers if len(filler) == 1)
    return wider, found - {MASK}


def _unique_words(tokens: Words, frequency: Counter[str]) -> list[set[int]]:
    unique = _unique_places(tokens, frequency)
    return [unique] if 0 < len(unique) <= MAX_HIDDEN and unique.issubset(_free_places(tokens)) else []


def _rare_words(tokens: Words, frequency: Counter[str]) -> list[set[int]]:
    """Each run of words, for one slot, and the rarest few words, for several slots at once."""
    free = sorted(_free_places(tokens), key=lambda at: (frequency[tokens[at]], at))[:MAX_TRIED]
    runs = [{*range(at, at + length)} for at in free for length in range(1, MAX_HIDDEN + 1)]
    rarest = [{*free[:count]} for count in range(2, MAX_HIDDEN + 1)]
    # No other pattern can agree with this one while a word that it alone has is in sight.
    unique, allowed = _unique_places(tokens, frequency), set(free)
    return [places for places in runs + rarest if places and unique <= places <= allowed]


def _unique_places(tokens: Words, frequency: Counter[str]) -> set[int]:
    return {at for at, token in enumerate(tokens) if frequency[token] == 1 and token != MASK}


def _free_places(tokens: Words) -> Iterator[int]:
    """The places of the words that may be values."""
    is_status = False
    for at, token in enumerate(tokens):
        if not is_status and token != MASK and _weight(token):
            yield at
        is_status = last_part(token) in STATUS_KEYS or (is_status and token in _LINKING)


def _hide(tokens: Iterable[str], places: Set[int]) -> tuple[Words, list[Words]]:
    """The tokens with one mask for each run of masks and hidden places, and what each such run held."""
    kept: list[str] = []
    fillers: list[Words] = []
    for at, token in enumerate(tokens):
        if token != MASK and at not in places:
            kept.append(token)
        elif not kept or kept[-1] != MASK:
            kept.append(MASK)
            fillers.append((token,))
        elif token != MASK or fillers[-1][-1] != MASK:
            fillers[-1] += (token,)
    return tuple(kept), fillers


def _proven(tokens: Words, members: Members, known: Set[str]) -> Members:
    """The members of a candidate that have hidden words only where their fillers prove a slot."""
    befores = [before for before, token in zip(("", *tokens), tokens, strict=False) if token == MASK]
    words = [token for token in tokens if token != MASK]
    is_english = 2 * sum(_part_of_speech(word.rstrip("=")) is not None for word in words) >= len(words)
    for slot, before in enumerate(befores):
        fillers = {own[slot] for own in members.values()}
        if fillers - {(MASK,)} and _evidence(fillers, known, is_english) < _proof(before, len(words)):
            return _proven(tokens, {each: own for each, own in members.items() if own[slot] == (MASK,)}, known)
    return members


def _evidence(fillers: Set[Words], known: Set[str], is_english: bool) -> float:
    def weight(word: str) -> float:
        if word in known:
            return NAME
        return NOUN if _weight(word) == UNKNOWN and not is_english else _weight(word)

    if len(fillers) < 2:
        return 0
    names = {tuple(word for word in filler if word != MASK) for filler in fillers} - {()}
    # A word that stands before a value, as in "Deleting block 7", more likely says what kind of value it is.
    replaces_value = (MASK,) in fillers and any(filler[-1] != MASK for filler in fillers)
    return fsum(fmean(map(weight, name)) for name in names) + VALUE * replaces_value


def _proof(before: str, words: int) -> float:
    """The weight that proves a slot, given the word before it and how many words its template keeps."""
    if not words:
        return inf
    if before.endswith("="):
        return PROOF_AFTER_KEY
    if before.lower() in NAMING:
        return PROOF_AFTER_NAMING
    return PROOF if words > 1 else 2 * PROOF


@cached
def _weight(word: str) -> float:
    """What a word adds to the proof of a slot. One that adds nothing, such as an outcome, is never hidden."""
    if is_outcome(word) or word[-1].isdigit() or word.endswith("="):
        return 0
    if word.isupper() and len(word) > 3:
        return WORDING
    if (part := _part_of_speech(word)) is not None:
        return _WEIGHTS.get(part, 0)
    if len(word) > 6 and word.endswith(("ed", "ing")):
        return WORDING
    return UNKNOWN if word[1:].islower() else NOUN


def _part_of_speech(word: str) -> int | None:
    """None for a word that the lexicon lacks, which its `tag` would guess at."""
    return grammar.lexicon(ENGLISH).parts.get(word.lower())

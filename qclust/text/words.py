"""All that is known about a word out of context. Each is studied once, and then remembered between calls."""

import re
import threading

import numpy as np

from qclust.compiled import compiled, inner
from qclust.text import embeddings, grammar, languages
from qclust.text.hashing import hash_words
from qclust.text.scripts import UNSPACED
from qclust.text.tokens import Tokens

REMEMBERED = 120_000  # the table has room for at least this many words; that makes it 15 MB
MAX_WORD_LENGTH = 40

# What kind of word it is.
CONTENT = 0
WEAK = 1  # on the English stop list, but with a meaning: "system", "world"
IDENTIFIER = 2  # a hash, an id or a blob
PIECE = 3  # one Chinese character, which may be only part of a word
SYLLABLE = 4  # a piece of a Thai, Lao, Khmer or Burmese word, which means nothing alone
MARK = 5  # a number, a date or a single letter, which means something only in a name: "Apollo 11", "Vitamin C"
STOP = 6

# Lengths of an English word's vector: fully specific; a stop word that is WEAK; and the same if it has a capital.
SPECIFIC, MEANINGFUL, MEANINGFUL_IN_NAME = 20, 9.4, 8.2

WORD = np.dtype(
    [
        ("key", np.int64),  # the hash of its spelling and language
        ("listed_by", np.int64),  # a bit for each language in which it is a stop word
        ("term", np.int64),  # the hash of its stem
        ("base", np.int64),  # the same for the simpler noun that it is made from, or 0
        ("specificity", np.float32),  # from 0 to 1, how much it says in any text; 1 outside English
        ("pieces", np.uint16, embeddings.MAX_PIECES),
        ("alphabet", np.uint8),
        ("kind", np.uint8),
        ("tag", np.uint8),  # its usual part of speech
        ("capital", bool),
        ("upper", bool),  # two or more letters, all capitals
    ],
    align=True,
)

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {form for month in _MONTH_NAMES.split() for form in (month, month[:3])}
# Whole numbers, "19th", "1990s", small decimals and dates. Other strings of digits may be names: 802.11, 737-800.
_NUMBER = re.compile(r"\d+(?:st|nd|rd|th|s)?|\d\d?[-.]\d\d?|\d+[-.]\d+[-.]\d+|\d{4}-\d+")


class _Memory:
    """A hash table of the words seen lately. When half full it starts afresh, which is cheaper than tracking use."""

    def __init__(self) -> None:
        self.lock, self.count = threading.Lock(), 0
        self.words = np.zeros(1, WORD)

    def look_up(self, tokens: Tokens, chosen: np.ndarray, spoken: np.ndarray) -> np.ndarray:
        """A WORD for each chosen token, in its language in `spoken`. Each (spelling, language) must occur only once."""
        keys = tokens.hashes.take(chosen) + spoken
        with self.lock:
            found, new = _recall(self.words, keys)
            if 2 * (self.count + len(new)) > len(self.words):
                self.words, self.count = np.zeros(1 << (2 * max(REMEMBERED, len(new))).bit_length(), WORD), 0
            for language in set(spoken[new].tolist()):
                own = new[spoken[new] == language]
                _store(self.words, keys, found, own, study(tokens.words(chosen[own]), language))
            self.count += len(new)
        return found


look_up = _Memory().look_up


@compiled
def _recall(table: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The word for each key, and the places of those that the table lacks."""
    found = np.empty(len(keys), WORD)
    for place, key in enumerate(keys):  # with no test in this loop, the processor can wait for many words at once
        found[place] = table[key & (len(table) - 1)]
    for place, key in enumerate(keys):
        if found[place].key != key:
            found[place] = table[_slot(table, key)]
    return found, (found["key"] != keys).nonzero()[0]


@inner
def _store(table: np.ndarray, keys: np.ndarray, found: np.ndarray, places: np.ndarray, studied: np.ndarray) -> None:
    for number, place in enumerate(places):
        studied[number].key = keys[place]
        table[_slot(table, keys[place])] = found[place] = studied[number]


@inner
def _slot(table: np.ndarray, key: int) -> int:
    """Where a key is or would go, by linear probing. A free slot has the key 0."""
    slot = key & (len(table) - 1)
    while table[slot].key != key and table[slot].key != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


def study(spellings: list[str], language: int) -> np.ndarray:
    """A WORD for each spelling."""
    spellings = [word[:MAX_WORD_LENGTH] for word in spellings]
    lowered = languages.lower_case(spellings, language)
    listed = list(map(languages.stop_words(language).__contains__, lowered))
    tags, bases = grammar.lexicon(language).tag(spellings, lowered)
    # Case tells "Apple" from "apple", but not in a stop word or a shouted one.
    upper = list(map(str.isupper, spellings))
    cased = [
        low if is_listed or (is_upper and (len(word) > grammar.LONGEST_ACRONYM or tag != grammar.NAME)) else word
        for word, low, is_listed, is_upper, tag in zip(spellings, lowered, listed, upper, tags, strict=True)
    ]
    words = np.zeros(len(spellings), WORD)
    words["pieces"], lengths = embeddings.pieces_of(cased)
    words["listed_by"], alphabets = languages.ballots(lowered)
    words["term"] = hash_words(languages.stems(lowered, language))
    if bases:
        words["base"] = hash_words(languages.stems(bases, language))
    months = _MONTHS if language == languages.ENGLISH else ()
    kinds = [MARK if word in months else _kind(word) for word in lowered]
    forms = [*map(str.__ne__, spellings, lowered), *map(len, lowered), *map(str.isalpha, lowered)]
    facts = bytes([*kinds, *tags, *alphabets, *listed, *upper, *forms])
    _settle(words, np.frombuffer(facts, np.uint8).reshape(8, -1), lengths, language == languages.ENGLISH)
    return words


@inner
def _settle(words: np.ndarray, facts: np.ndarray, lengths: np.ndarray, english: bool) -> None:
    for number, word in enumerate(words):
        word.kind, word.tag, word.alphabet, listed, upper, word.capital, size, letters = facts[:, number]
        word.upper, word.specificity = upper and size > 1, min(lengths[number] / SPECIFIC, 1) if english else 1
        if listed and not (word.capital and size == 1 and word.tag != grammar.SUBJECT):  # "Vitamin A", but not "I"
            meaningful = english and size > 2 and lengths[number] > (MEANINGFUL_IN_NAME if word.capital else MEANINGFUL)
            word.kind = WEAK if meaningful else STOP
        elif word.kind == MARK:
            word.tag = grammar.OTHER if letters else grammar.NUMBER


def _kind(lowered: str) -> int:
    if lowered.isalpha() and lowered.isascii() and 1 < len(lowered) < MAX_WORD_LENGTH:  # as most words are
        return CONTENT
    if UNSPACED.match(lowered):
        if "ぁ" <= lowered[0] <= "ゖ":  # hiragana, the script of particles and endings
            return STOP
        return SYLLABLE if lowered < "\u1800" else PIECE if len(lowered) == 1 else CONTENT
    if len(lowered) == 1 or _NUMBER.fullmatch(lowered):
        return MARK
    is_code = len(lowered) > 8 and (any(map(str.isdigit, lowered)) or lowered.count(".") > 1)
    return IDENTIFIER if is_code or "_" in lowered or "@" in lowered or len(lowered) >= MAX_WORD_LENGTH else CONTENT

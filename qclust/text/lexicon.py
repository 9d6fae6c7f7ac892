"""A bounded memory of words, so that each is studied once and a text becomes array look-ups.

Word and stem numbers depend on what was read before, so nothing may be ordered by them.
"""

import calendar
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice

import numpy as np
import regex

from qclust.text import languages, vectors
from qclust.text.tokens import UNSPACED, Tokens

MAX_WORDS = 120_000  # about 50 MB; past this the next reader starts afresh
MAX_WORD_LENGTH = 40
SLOT_BITS = 18

# A word's shape, as bits.
NUMBER = 1
LETTER = 2  # a single one
CAPITAL = 4
CODE = 8  # an identifier, a hash or a blob
WEB = 16  # a word of web pages as such, or of their dates
VERBAL = 32
ARTICLE = 64
PIECE = 128  # in a script without spaces, perhaps only part of a word
SOUND = 256  # a piece of a Thai, Lao, Khmer or Burmese word, which means nothing alone
UPPER = 512  # all in capitals
SHAPES = 1024

WEB_WORDS = frozenset(
    "browse click com download encyclopedia faq find free gov home homepage htm html http https info information jump "  # noqa: SIM905
    "login navigation net official online org page pages pdf php search site sites view website welcome wiki wikipedia "
    "www".split()
) | {month.lower() for month in (*calendar.month_name, *calendar.month_abbr)}

# Verbs and adverbs make poor labels, and English, Turkish and Korean mark many of them.
_VERBAL_ENDINGS = ("ed", "lly", "tly", "ely", "sly", "born", "poken", "ritten", "dır", "dir", "tır", "tir", "yor", "다")

_UNSPACED = regex.compile(UNSPACED)
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_STRINGS_AT_ONCE = 50_000

_FACTS = np.dtype([("shape", np.uint16), ("kind", np.int16), ("length", np.float32)], align=True)


class Lexicon:
    def __init__(self) -> None:
        self.words: list[str] = []
        self.facts = np.empty(0, _FACTS)  # by word number: its shape, stop-list kind and vector length
        self.pieces = np.empty((0, vectors.MAX_PIECES), np.uint16)
        self.stem_texts = [""]  # by stem number
        self.stem_numbers: dict[str, int] = defaultdict(count(1).__next__)
        self._word_numbers: dict[str, int] = defaultdict(count().__next__)
        self._slot_hashes, self._slot_numbers = np.zeros(1 << SLOT_BITS, np.uint64), np.zeros(1 << SLOT_BITS, np.int32)
        self._stems: dict[int, np.ndarray] = defaultdict(lambda: np.empty(0, np.int32))  # by language; 0 is not yet

    def number(self, tokens: Tokens) -> np.ndarray:
        """Each token's word number. Most are found by their hash, in the slot where the last such word was noted."""
        hashes = tokens.hashes()
        slots = ((hashes * _MIXER) >> (64 - SLOT_BITS)).view(np.intp)
        numbers = self._slot_numbers.take(slots).astype(np.intp)
        missed = (self._slot_hashes.take(slots) != hashes).nonzero()[0]
        for start in range(0, len(missed), _STRINGS_AT_ONCE):
            batch = missed[start : start + _STRINGS_AT_ONCE]
            numbers[batch] = list(map(self._word_numbers.__getitem__, tokens.words(batch)))
        if new := len(self._word_numbers) - len(self.words):
            self._study(_newest(self._word_numbers, new))
        self._slot_hashes[slots[missed]], self._slot_numbers[slots[missed]] = hashes[missed], numbers[missed]
        return numbers

    def stems(self, numbers: np.ndarray, language: int) -> np.ndarray:
        """The stem number of each word, read in this language."""
        known = self._stems[language] = _with_room(self._stems[language], len(self.words))
        if new := list(set(numbers[known.take(numbers) == 0].tolist())):
            stems = languages.stems([self.words[number] for number in new], language)
            known[new] = list(map(self.stem_numbers.__getitem__, stems))
            self.stem_texts += _newest(self.stem_numbers, len(self.stem_numbers) + 1 - len(self.stem_texts))
        return known.take(numbers)

    def _study(self, new: list[str]) -> None:
        rows = slice(len(self.words), len(self.words) + len(new))
        self.facts, self.pieces = _with_room(self.facts, rows.stop), _with_room(self.pieces, rows.stop)
        new = [word[:MAX_WORD_LENGTH] for word in new]
        lowered = " ".join(new).replace("İ", "i").lower().split(" ")
        kinds = languages.kinds_of(lowered)
        # Case tells "Apple" from "apple", but not in a stop word or a shouted one.
        spellings = [
            low if kind >= languages.LISTED or (word.isupper() and len(word) > 4) else word
            for word, low, kind in zip(new, lowered, kinds, strict=True)
        ]
        self.pieces[rows] = vectors.pieces_of(spellings)
        self.facts["length"][rows] = vectors.lengths(self.pieces[rows])
        self.facts["kind"][rows] = kinds
        self.facts["shape"][rows] = list(map(_shape, new, lowered))
        self.words += new


def _newest(numbers: dict[str, int], how_many: int) -> list[str]:
    return list(islice(reversed(numbers), how_many))[::-1]


def _shape(word: str, lowered: str) -> int:
    shape = 0 if word == lowered else CAPITAL | UPPER if word.isupper() else CAPITAL
    if lowered in WEB_WORDS:
        return shape | WEB
    if word >= "\u0e00" and _UNSPACED.match(word):
        return PIECE | SOUND if word < "\u1800" else PIECE if len(word) == 1 and not "ぁ" <= word <= "ヿ" else 0
    if word.isalpha():
        if len(word) > 3 or word[-1] == "다":
            verbal = lowered.endswith(_VERBAL_ENDINGS) and word[-3:] != "eed"
            return shape | (VERBAL if verbal else CODE if len(word) == MAX_WORD_LENGTH else 0)
        return ARTICLE if word in ("the", "a", "an") else shape | LETTER if len(word) == 1 else shape
    if word.isdigit() or (word[0].isdigit() and word[:-2].isdigit()):  # "19th" and "1990s" too
        return NUMBER
    return shape | CODE * ("_" in word or (len(word) > 7 and any(map(str.isdigit, word))))


def _with_room(array: np.ndarray, rows: int) -> np.ndarray:
    if rows <= len(array):
        return array
    grown = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


_idle: list[Lexicon] = []
_lock = threading.Lock()


@contextmanager
def borrowed() -> Iterator[Lexicon]:
    """The process's lexicon, for one reader at a time. One that is full, or was interrupted, is not kept."""
    with _lock:
        lexicon = _idle.pop() if _idle else Lexicon()
        yield lexicon
        if len(lexicon.words) <= MAX_WORDS:
            _idle.append(lexicon)

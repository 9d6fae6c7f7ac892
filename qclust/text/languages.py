"""Languages: their stop words and stems, and telling them apart by their stop words."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import Stemmer
import stopwordsiso
from scipy.sparse import csr_array

from qclust.errors import InputError, suggest

# Snowball stems these four, but the stop-word package has no list for them.
_STEMS_ONLY = ("ne", "sr", "ta", "yi")
CODES = ("und", *sorted({*stopwordsiso.langs(), *_STEMS_ONLY}))  # a language's number is its place here
UNKNOWN, ENGLISH = 0, CODES.index("en")

# Where each script begins among the code points, and its likeliest language.
_SCRIPTS = {0: "und", 0x370: "el", 0x400: "ru", 0x530: "hy", 0x590: "he", 0x600: "ar", 0x900: "hi", 0x980: "und"}
_SCRIPTS |= {0xB80: "ta", 0xC00: "und", 0xE00: "th", 0xE80: "und", 0x3040: "ja", 0x3400: "zh", 0xAC00: "ko"}
_SCRIPT_STARTS = list(_SCRIPTS)

# Kinds of word: one for each script, for those in no list; then one for each set of lists that share a word.
_ASCII, _HIRAGANA, LISTED = 0, len(_SCRIPTS) + 1, len(_SCRIPTS) + 2

_DECISIVE = 1.7  # stop words by which a document must favour another language than its list's
_ASCII_VOTE = 0.05  # for English, so that headlines and titles with no stop words are read as that
_COMMON = 0.03  # of a list; the doubtful documents are in a language that has more than this
_TWO_LETTER_ENGLISH = re.compile("am|an|as|at|be|by|do|go|he|if|in|is|it|ll|me|my|no|of|on|or|re|so|to|up|us|ve|vs|we")
_ACCENTS = re.compile("(?<=[a-zα-ωе])[\u0300-\u036f]+")  # marks in other scripts, such as Hindi's vowels, are letters


class StopLists(NamedTuple):
    kind_of: dict[str, int]
    holds: np.ndarray  # (kinds, languages) whether a word of this kind is a stop word there
    votes: np.ndarray  # (kinds, languages) how much it speaks for the language


@cache
def stop_lists() -> StopLists:
    languages_of: dict[str, tuple[int, ...]] = defaultdict(tuple)
    for language, code in enumerate(CODES):
        for word in stopwordsiso.stopwords(code):
            # The English list holds every country code, "de" and "la" among them.
            if code != "en" or len(word) != 2 or _TWO_LETTER_ENGLISH.fullmatch(word):
                languages_of[unicodedata.normalize("NFC", word)] += (language,)
    kinds = {languages: kind for kind, languages in enumerate(sorted(set(languages_of.values())), start=LISTED)}
    holds = np.zeros((LISTED + len(kinds), len(CODES)), bool)
    for languages, kind in kinds.items():
        holds[kind, languages] = True
    holds[_HIRAGANA, CODES.index("ja")] = True  # the script of particles and endings
    votes = holds.astype(np.float32)
    # A word speaks against the languages that are written in other scripts, and settles a tie among the rest.
    votes[1:_HIRAGANA] = -0.5
    votes[1] = 0
    for word, languages in languages_of.items():
        if word > "\u0370":
            votes[_script_kind(word[0]), languages] = 0
    votes[range(1, _HIRAGANA), [CODES.index(code) for code in _SCRIPTS.values()]] = 0.01
    votes[1:_HIRAGANA, ENGLISH] = -0.5
    return StopLists({word: kinds[languages] for word, languages in languages_of.items()}, holds, votes)


def kinds_of(words: list[str]) -> list[int]:
    """The row of the stop-list tables for each lower-case word."""
    listed = stop_lists().kind_of
    return [listed.get(word) or (_ASCII if word.isascii() else _script_kind(word[0])) for word in words]


def may_stop(kinds: np.ndarray) -> np.ndarray:
    """Which of these kinds of word are stop words in any language."""
    return kinds >= _HIRAGANA


def _script_kind(letter: str) -> int:
    return _HIRAGANA if "ぁ" <= letter <= "ゖ" else bisect(_SCRIPT_STARTS, ord(letter))


def language_number(code: str) -> int:
    language = re.split("[-_]", code.lower())[0]  # "en-US" too
    if language not in CODES:
        raise InputError(
            f"Option [language] can't be [{code}]. Give an ISO 639-1 code. {suggest(code, CODES, 'codes')}"
        )
    return CODES.index(language)


def detect(kinds: np.ndarray, bounds: np.ndarray, usual: int | None = None) -> np.ndarray:
    """Each document's language, where `kinds[bounds[i]:bounds[i + 1]]` are the kinds of its words.

    A title says little about its language, so documents lean to the languages that their list shows.
    Given the `usual` language, they lean to that, and each is judged alone.
    """
    table = stop_lists().votes
    telling = (kinds != _ASCII).nonzero()[0]
    rows = telling.searchsorted(bounds)
    votes = csr_array((np.ones(len(telling), np.float32), kinds[telling], rows), (len(bounds) - 1, len(table))) @ table
    votes[:, ENGLISH] += _ASCII_VOTE * np.diff(bounds - rows)
    lean = np.full(len(CODES), -_DECISIVE, np.float32)
    lean[[UNKNOWN, ENGLISH]] = 0.1 - _DECISIVE, 0
    main = (votes.sum(axis=0) + lean).argmax() if usual is None else usual
    best = votes.argmax(axis=1)
    # A neighbouring language wins a document by chance now and then, but not by much.
    sure = votes.max(axis=1) - votes[:, main] >= np.maximum(_DECISIVE, votes[:, main])
    if usual is not None:
        return np.where(sure, best, usual)
    lean = np.where(np.bincount(best[sure], minlength=len(CODES)) > _COMMON * len(votes), np.float32(0), -np.inf)
    lean[main] = 0.25
    return np.where(sure, best, (votes + lean).argmax(axis=1))


def stems(words: list[str], language: int) -> list[str]:
    """Each word without its case, endings and accents."""
    code = CODES[language]
    text = " ".join(words).replace("İ", "i")
    lowered = (text.replace("I", "ı") if code == "tr" else text).lower().split(" ")
    try:
        stemmed = Stemmer.Stemmer(code, 0).stemWords(lowered)
    except KeyError:
        # With no stemmer, a word's beginning stands in. Korean packs a syllable into each character.
        stemmed = [word[: 2 if "가" <= word[0] <= "힣" else None if code == "ja" else 7] for word in lowered]
    return [
        stem if stem.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", stem.replace("ı", "i")))
        for stem in stemmed
    ]

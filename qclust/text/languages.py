"""Languages: their stop words and stems, and telling them apart by their stop words and scripts."""

import re
import unicodedata
from bisect import bisect
from collections import defaultdict
from functools import cache
from itertools import repeat

import numpy as np
import Stemmer
import stopwordsiso
from numba.cpython.unsafe.numbers import trailing_zeros

from qclust.compiled import compiled
from qclust.errors import InputError, suggest

# Snowball stems these four, but the stop-word package has no list for them.
_STEMS_ONLY = ("ne", "sr", "ta", "yi")
CODES = ("en", "und", *sorted({*stopwordsiso.langs(), *_STEMS_ONLY} - {"en"}))  # a language's number is its place here
ENGLISH = 0

# Where each alphabet begins among the code points, and its likeliest language. Each Latin letter with an accent counts
# as an alphabet of its own, since it points to a few languages.
_ALPHABETS = {0: "en"} | dict.fromkeys(range(0xDF, 0x180), "und") | {0x370: "el", 0x400: "ru", 0x530: "hy", 0x590: "he"}
_ALPHABETS |= {0x600: "ar", 0x900: "hi", 0x980: "und", 0xB80: "ta", 0xC00: "und", 0xE00: "th", 0xE80: "und"}
_ALPHABETS |= {0x3040: "ja", 0x3400: "zh", 0xAC00: "ko"}
_ALPHABET_STARTS = list(_ALPHABETS)

# A stop word casts one vote for each language that lists it. Any word also votes by its alphabet:
LIKELIEST_VOTE = 0.05  # so that titles with no stop words have a language
FOREIGN_VOTE = -0.5  # for each language whose stop words never use that alphabet. All may quote words in ASCII.
DECISIVE = 1.7  # the lead that a language needs in one document to overrule that of the list
COMMON = 0.03  # a language that decisively has this share of a list is open to its doubtful documents too

# The English list holds every country code, "de" and "la" among them, which would vote for English in French text.
_TWO_LETTER_ENGLISH = re.compile("am|an|as|at|be|by|do|go|he|if|in|is|it|ll|me|my|no|of|on|or|re|so|to|up|us|ve|vs|we")
_ACCENTS = re.compile("(?<=[a-zα-ωе])[\u0300-\u036f]+")  # marks in other scripts, such as Hindi's vowels, are letters


def language_number(code: str) -> int:
    language = re.split("[-_]", code.lower())[0]  # "en-US" too
    if language not in CODES:
        raise InputError(
            f"Option [language] can't be [{code}]. Give an ISO 639-1 code. {suggest(code, CODES, 'codes')}"
        )
    return CODES.index(language)


@cache
def stop_words(language: int) -> frozenset[str]:
    listed = unicodedata.normalize("NFC", "\n".join(stopwordsiso.stopwords(CODES[language]))).splitlines()
    if language == ENGLISH:
        listed = [word for word in listed if len(word) != 2 or _TWO_LETTER_ENGLISH.fullmatch(word)]
    return frozenset(word for word in listed if " " not in word)


def ballots(lowered: list[str]) -> tuple[list[int], list[int]]:
    """What each word says about its language: a bit for each one that lists it as a stop word, and its alphabet."""
    alphabets = [0 if word.isascii() else bisect(_ALPHABET_STARTS, ord(max(word))) - 1 for word in lowered]
    return list(map(_listed_by().get, lowered, repeat(0))), alphabets


def lower_case(words: list[str], language: int) -> list[str]:
    text = " ".join(words).replace("İ", "i")
    return (text.replace("I", "ı") if CODES[language] == "tr" else text).lower().split(" ")


def stems(lowered: list[str], language: int) -> list[str]:
    """Each word without its endings and accents."""
    code = CODES[language]
    try:
        stemmed = Stemmer.Stemmer(code, 0).stemWords(lowered)
    except KeyError:
        # With no stemmer, a word's beginning stands in. Korean packs a syllable into each character.
        stemmed = [word[: 2 if "가" <= word[:1] <= "힣" else None if code == "ja" else 7] for word in lowered]
    return [
        stem if stem.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", stem.replace("ı", "i")))
        for stem in stemmed
    ]


def detect(words: np.ndarray, word: np.ndarray, bounds: np.ndarray, usual: int | None) -> np.ndarray:
    """Each document's language. Document i is `word[bounds[i]:bounds[i + 1]]`, as places in `words`.

    A title says little about its language, so documents lean to the languages that their list shows.
    Given the `usual` language, they lean to that, and each is judged alone.
    """
    votes = _count_votes(words, word, bounds, _alphabet_votes())
    # For the list's language each word votes once, since a frequent one may be on another language's list by chance.
    (totals,) = _count_votes(words, np.arange(len(words), dtype=np.int32), np.array([0, len(words)]), _alphabet_votes())
    main = usual if usual is not None else totals.argmax() if totals.max() - totals[ENGLISH] > DECISIVE else ENGLISH
    # A neighbouring language wins a document by chance now and then, but not by much.
    best = votes.argmax(axis=1)
    sure = votes.max(axis=1) - votes[:, main] >= np.maximum(DECISIVE, votes[:, main])
    if usual is not None or not sure.any():
        return np.where(sure, best, main)
    lean = np.where(np.bincount(best[sure], minlength=len(CODES)) > COMMON * len(votes), 0, -np.inf)
    lean[main] = 0.9  # just under one stop word
    return np.where(sure, best, (votes + lean).argmax(axis=1))


@compiled
def _count_votes(words: np.ndarray, word: np.ndarray, bounds: np.ndarray, by_alphabet: np.ndarray) -> np.ndarray:
    votes = np.zeros((len(bounds) - 1, by_alphabet.shape[1]), np.float32)
    for row in range(len(votes)):
        in_ascii = 0
        for token in range(bounds[row], bounds[row + 1]):
            languages, alphabet = words[word[token]].listed_by, words[word[token]].alphabet
            while languages:
                votes[row, trailing_zeros(languages)] += 1  # type: ignore[index, call-arg]
                languages &= languages - 1
            in_ascii += alphabet == 0
            for language in range(votes.shape[1] if alphabet else 0):
                votes[row, language] += by_alphabet[alphabet, language]
        votes[row, ENGLISH] += in_ascii * LIKELIEST_VOTE
    return votes


@cache
def _listed_by() -> dict[str, int]:
    listed_by: dict[str, int] = defaultdict(int)
    for language in range(len(CODES)):  # there are fewer than 64
        for word in stop_words(language):
            listed_by[word] |= (len(word) > 1 or not word.isascii()) << language  # skip ASCII letters and digits
    return listed_by


@cache
def _alphabet_votes() -> np.ndarray:
    """(alphabets, languages)"""
    votes = np.full((len(_ALPHABETS), len(CODES)), FOREIGN_VOTE, np.float32)
    for language in range(ENGLISH + 1, len(CODES)):  # the English list holds a few stray symbols
        votes[ballots(list(set("".join(stop_words(language)))))[1], language] = 0
    votes[range(len(_ALPHABETS)), [CODES.index(code) for code in _ALPHABETS.values()]] = LIKELIEST_VOTE
    return votes

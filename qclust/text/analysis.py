"""From the texts of some documents to parallel arrays that say what each token is and how much it counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from qclust.options import Options
from qclust.text import languages, lexicon
from qclust.text.boilerplate import boilerplate
from qclust.text.lexicon import CAPITAL, CODE, LETTER, NUMBER, UPPER, WEB, Lexicon
from qclust.text.tokens import Tokens, tokenize

# A token's role.
CONTENT = 0
WEAK = 1  # on a stop list, but with a meaning: "system", "world"
QUERY = 2
MARK = 3  # a number or a single letter, which means something only in a name
STOP = 4
BARRED = 5  # one of the caller's `stop_words`

ROLE_WEIGHTS = np.array([1, 0.5, 0, 0, 0, 0], np.float32)
NOISE_WEIGHT = 0.1  # of web words and identifiers
BOILERPLATE_WEIGHT = 0.2
HALF_WEIGHT_AT = 60  # words into a field, since texts say first what they are about

# Vector lengths above which an English stop word has a meaning, as "New" has in a name and "system" anywhere.
MEANINGFUL_IN_NAME, MEANINGFUL = 8.2, 9.4
FULL_MEANING = 20


@dataclass(frozen=True)
class Analysis:
    tokens: Tokens
    languages: np.ndarray  # (documents,)
    # One entry for each token:
    document: np.ndarray
    term: np.ndarray  # words with one stem are one term; terms are numbered as they first appear
    role: np.ndarray
    shape: np.ndarray  # the lexicon's bits
    weight: np.ndarray  # how much it says about its document
    boilerplate: np.ndarray
    # One entry for each term:
    first: np.ndarray  # its first token
    pieces: np.ndarray  # of that token's vector
    meaning: np.ndarray  # from 0 to 1, how much it says in any text; English only, else 1

    @cached_property
    def english(self) -> float:
        """The share of the documents that are in the language of the word vectors."""
        return np.count_nonzero(self.languages == languages.ENGLISH) / max(len(self.languages), 1)

    def bags(self) -> csr_array:
        """(documents, terms) each term's weight in each document, with repeats damped."""
        counted = self.weight.nonzero()[0]
        return bags_of(
            self.document[counted], self.term[counted], self.weight[counted], (len(self.languages), len(self.first))
        )


def bags_of(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """log(1 + the sum of the weights) in each cell. `rows` is ascending."""
    bags = csr_array((weights, columns, rows.searchsorted(np.arange(shape[0] + 1))), shape=shape)
    bags.sum_duplicates()
    np.log1p(bags.data, out=bags.data)
    return bags


class Words(NamedTuple):
    """What the lexicon knows of some documents' tokens. The arrays that `Analysis` also has mean the same here."""

    languages: np.ndarray
    document: np.ndarray
    term: np.ndarray
    role: np.ndarray
    facts: np.ndarray  # (tokens,)
    numbers: np.ndarray  # (tokens,) in `known`
    first: np.ndarray
    stems: np.ndarray  # (terms,) numbers in `known`
    known: Lexicon  # it only grows, so these numbers stay good without the lock


def analyse(texts: Sequence[tuple[str, ...]], boosts: Sequence[float], options: Options) -> Analysis:
    """Read documents, each given as the text of every field."""
    tokens = tokenize([text for fields in texts for text in fields])
    sizes = np.diff(tokens.bounds)
    bounds = tokens.bounds[np.arange(len(texts) + 1) * len(boosts)]
    spoken, document, term, role, facts, words, first, _, known = look_up(tokens, bounds, options)

    shape, pieces = facts["shape"].copy(), known.pieces.take(words[first], axis=0)
    repeated = boilerplate(tokens, term, document, role == QUERY)
    place = np.arange(len(words), dtype=np.int32) - tokens.bounds[:-1].astype(np.int32).repeat(sizes)
    weight = np.tile(np.array(boosts, np.float32), len(texts)).repeat(sizes) * ROLE_WEIGHTS.take(role)
    weight /= 1 + place.astype(np.float32) / HALF_WEIGHT_AT
    weight[(shape & (WEB | CODE)).nonzero()] *= NOISE_WEIGHT
    weight[repeated] *= BOILERPLATE_WEIGHT
    english = spoken[document[first]] == languages.ENGLISH
    meaning = np.where(english, np.minimum(facts["length"][first] / FULL_MEANING, 1), np.float32(1))
    return Analysis(tokens, spoken, document, term, role, shape, weight, repeated, first, pieces, meaning)


def look_up(tokens: Tokens, bounds: np.ndarray, options: Options, usual_language: int | None = None) -> Words:
    """Document i has the tokens from `bounds[i]` to `bounds[i + 1]`. With a usual language, each is read alone."""
    document = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
    with lexicon.borrowed() as known:
        words = known.number(tokens)
        facts = known.facts.take(words)
        if options.language:
            spoken = np.full(len(bounds) - 1, languages.language_number(options.language))
        else:
            spoken = languages.detect(facts["kind"], bounds, usual_language)
        language, present = spoken[document], set(spoken.tolist())
        stems = np.empty(len(words), np.intp)
        for each in present:
            chosen = language == each if len(present) > 1 else slice(None)
            stems[chosen] = known.stems(words[chosen], each)
        term, first = _as_they_appear(stems)
        stemmed_in = present if usual_language is None else {usual_language}
        asked = _among(stems[first], [options.query], stemmed_in, known)[term]
        barred = _among(stems[first], options.stop_words, stemmed_in, known)[term]
    role = _roles(tokens, facts, language, asked, barred)
    return Words(spoken, document, term, role, facts, words, first, stems[first], known)


def _roles(
    tokens: Tokens, facts: np.ndarray, language: np.ndarray, asked: np.ndarray, barred: np.ndarray
) -> np.ndarray:
    shape, kind = facts["shape"], facts["kind"]
    role = np.where(shape & (NUMBER | LETTER), np.int8(MARK), asked * np.int8(QUERY))
    # Only the words on some language's stop list need a closer look.
    at = languages.may_stop(kind).nonzero()[0]
    capital, english = shape[at] & CAPITAL > 0, language[at] == languages.ENGLISH
    listed, size = languages.stop_lists().holds[kind[at], language[at]], tokens.ends[at] - tokens.starts[at]
    meaningful = english & (size > 2) & (facts["length"][at] > np.where(capital, MEANINGFUL_IN_NAME, MEANINGFUL))
    # "IT" and "WHO" are names, unless their neighbours are in capitals too.
    upper = ((shape[at] & UPPER > 0) & (size > 1)).nonzero()[0]
    meaningful[upper] |= (shape[at[upper] - 1] | shape.take(at[upper] + 1, mode="clip")) & UPPER == 0
    role[at[listed & meaningful & ~asked[at]]] = WEAK
    role[at[listed & ~meaningful & ~(capital & (size == 1))]] = STOP
    role[at[english & (size == 2) & ~capital]] = STOP  # the "de" of a foreign name
    role[tokens.suffix] = STOP
    role[barred] = BARRED
    return role


def _as_they_appear(stems: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's term, and each term's first token."""
    places = np.arange(len(stems))
    earliest = np.empty(stems.max(initial=0) + 1, np.intp)
    earliest[stems[::-1]] = places[::-1]
    first = (earliest[stems] == places).nonzero()[0]
    earliest[stems[first]] = places[: len(first)]
    return earliest[stems], first


def _among(stems: np.ndarray, texts: Sequence[str], present: set[int], known: Lexicon) -> np.ndarray:
    """Which of `stems` these texts hold, in any of the languages present."""
    if not (any(texts) and present):
        return np.zeros(len(stems), bool)
    words = known.number(tokenize(list(texts)))
    return np.isin(stems, np.concatenate([known.stems(words, language) for language in present]))

"""The analyser: from documents' texts to parallel arrays that say what each token is."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled
from qclust.options import Options
from qclust.text import grammar, languages, words
from qclust.text.hashing import among, factorize, hash_words, mix, places_in
from qclust.text.tokens import APOSTROPHE, SEAM, SPACE, Tokens, tokenize
from qclust.text.words import CONTENT, MARK, PIECE, STOP, SYLLABLE, WEAK

# Two more kinds of token, beside the kinds of word.
QUERY = STOP + 1  # one of the search's own words
BARRED = STOP + 2  # one of the caller's `stop_words`


class Analysis(NamedTuple):
    tokens: Tokens  # with one text for each field of each document
    bounds: np.ndarray  # (documents + 1,) the first token of each document
    languages: np.ndarray  # (documents,)
    words: np.ndarray  # a WORD for each distinct spelling in each language
    query_hashes: np.ndarray  # of the search's terms
    term_hashes: np.ndarray  # (terms,) words with one stem are one term
    # One entry for each token:
    word: np.ndarray  # its place in `words`
    kind: np.ndarray
    tag: np.ndarray  # its part of speech
    term: np.ndarray
    # A second term, or -1: the noun in a compound, or the pair that it forms with the token before ("Windows 11").
    second_term: np.ndarray

    @property
    def english(self) -> float:
        """The share of the documents that are in the language of the word vectors."""
        return np.count_nonzero(self.languages == languages.ENGLISH) / max(len(self.languages), 1)

    @property
    def language(self) -> int:
        """That of the most documents."""
        return int(np.bincount(self.languages, minlength=1).argmax())

    def terms_in(self, phrase: str) -> list[int]:
        """The terms of a phrase, without those that count for nothing. Empty unless the list has them all."""
        places = places_in(self.term_hashes, _term_hashes([phrase], {self.language}))
        if len(self.term_hashes) in places:
            return []
        return [term for term in sorted(places.tolist()) if np.mean(self.kind[self.term == term] < STOP) > 0.5]


def analyse(docs: Sequence[Sequence[str]], options: Options, usual_language: int | None = None) -> Analysis:
    """Read documents, each given as the texts of its fields. With a usual language, no document affects another."""
    tokens = tokenize(list(chain.from_iterable(docs)))
    bounds = tokens.bounds[np.array([0, *map(len, docs)]).cumsum()]
    word, firsts = factorize(tokens.hashes)
    # Words are first read in one language, which is enough to tell each document's own.
    first = languages.language_number(options.language) if options.language else usual_language or languages.ENGLISH
    known, spoken = words.look_up(tokens, firsts, np.full(len(firsts), first)), np.full(len(docs), first)
    if not options.language:
        spoken = languages.detect(known, word, bounds, usual_language)
    if (present := set(spoken.tolist())) - {first}:
        # One spelling is another word in another language: "die" is a stop word only in German.
        language = spoken.repeat(np.diff(bounds))
        word, firsts = factorize(tokens.hashes + language)
        known = words.look_up(tokens, firsts, language[firsts])

    present = present if usual_language is None else {usual_language}
    kinds, query = known["kind"].copy(), np.empty(0, np.int64)
    if options.query:
        query = _term_hashes([options.query], present)
        kinds[among(known["term"], query) & (kinds < MARK)] = QUERY
    if options.stop_words:
        kinds[among(known["term"], _term_hashes(options.stop_words, present))] = BARRED
    kind, tag = _kinds_in_context(word, kinds, known, tokens.gaps)
    tag = grammar.in_context(tag, (known["capital"] & ~known["upper"]).take(word), tokens.gaps, bounds, spoken)
    return Analysis(tokens, bounds, spoken, known, query, *_terms(word, kind, tag, known, tokens.gaps))


def _term_hashes(texts: Sequence[str], present: set[int]) -> np.ndarray:
    """The distinct terms of these texts, in all the languages present."""
    tokens = tokenize(list(texts))
    spellings = tokens.words(np.arange(len(tokens.starts)))
    stems = [languages.stems(languages.lower_case(spellings, language), language) for language in present]
    return hash_words({stem for each in stems for stem in each})


@compiled
def _kinds_in_context(word: np.ndarray, kinds: np.ndarray, known: np.ndarray, gaps: np.ndarray) -> tuple:
    """Each token's kind, and its word's part of speech."""
    kind, tag = np.empty(len(word), np.uint8), np.empty(len(word), np.uint8)
    for token, own in enumerate(word):
        kind[token], tag[token] = kinds[own], known[own].tag
        if gaps[token] == APOSTROPHE and kind[token - 1] not in (MARK, STOP):
            kind[token], tag[token] = STOP, grammar.OTHER  # an ending, as in "Verdi's" or "İzmir'de", but not "l'eau"
        elif kinds[own] == STOP and known[own].upper:
            # "IT" and "WHO" are names, unless the whole phrase is in capitals.
            after = token + 1 < len(word) and gaps[token + 1] >= SPACE and known[word[token + 1]].upper
            if not (after or (gaps[token] >= SPACE and known[word[token - 1]].upper)):
                kind[token], tag[token] = WEAK, grammar.NAME
    return kind, tag


@compiled
def _terms(word: np.ndarray, kind: np.ndarray, tag: np.ndarray, known: np.ndarray, gaps: np.ndarray) -> tuple:
    """An Analysis's `term_hashes`, `word`, `kind`, `tag`, `term` and `second_term`."""
    hashes, count = np.empty(len(known) + len(word), np.int64), len(known)
    for number in range(len(known)):
        hashes[number] = known[number].term
    second = np.full(len(word), -1, np.int32)
    for token, own in enumerate(word):
        before = kind[token - 1]
        is_version = kind[token] == MARK and gaps[token] >= SPACE and tag[token - 1] <= grammar.NAME
        is_pair = gaps[token] == SEAM and min(before, kind[token]) in (CONTENT, PIECE, SYLLABLE)
        if is_pair or (is_version and before in (CONTENT, QUERY)):
            hashes[count] = mix(mix(0, known[word[token - 1]].term), known[own].term)
        elif known[own].base and known[own].base != known[own].term and kind[token] == CONTENT:
            hashes[count] = known[own].base
        else:
            continue
        second[token], count = count, count + 1
    numbers, firsts = factorize(hashes[:count])
    term = np.empty(len(word), np.int32)
    for token, own in enumerate(word):
        term[token], second[token] = numbers[own], numbers[second[token]] if second[token] >= 0 else -1
    return hashes[firsts], word, kind, tag, term, second

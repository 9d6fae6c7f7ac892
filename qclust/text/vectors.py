"""Word vectors: WordLlama's table of word pieces, read from its files. A word's vector is the sum of its pieces'."""

import math
from functools import cache
from importlib.metadata import distribution
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file
from scipy.sparse import csr_array
from tokenizers import CompiledTokenizer, Tokenizer

MAX_PIECES = 6  # of one word; piece 0 pads the shorter ones
_WORD_START = "▁"


class _Model(NamedTuple):
    tokenizer: CompiledTokenizer
    vectors: np.ndarray  # (pieces, 256)
    squares: np.ndarray  # (pieces,) each vector's squared length
    starts_word: np.ndarray  # (pieces,)


@cache
def _model() -> _Model:
    # Importing the package would configure logging and try a download.
    folder = distribution("wordllama").locate_file("wordllama")
    vectors = load_file(str(folder / "weights/l2_supercat_256.safetensors")).popitem()[1].astype(np.float32)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizers/l2_supercat_tokenizer_config.json")).compile()
    vocabulary = tokenizer.get_vocab()
    vectors[[0, vocabulary[_WORD_START]]] = 0
    starts_word = np.zeros(len(vectors), bool)
    starts_word[[number for piece, number in vocabulary.items() if piece.startswith(_WORD_START)]] = True
    return _Model(tokenizer, vectors, np.einsum("ij,ij->i", vectors, vectors), starts_word)


def pieces_of(words: list[str]) -> np.ndarray:
    """(words, MAX_PIECES) piece numbers, from one call to the tokenizer."""
    model = _model()
    found = np.array(model.tokenizer.encode(" ".join(words), add_special_tokens=False).ids)
    starts = model.starts_word[found]
    word = starts.cumsum() - 1
    place = np.arange(len(found)) - starts.nonzero()[0][word]
    pieces = np.zeros((len(words), MAX_PIECES + 1), np.uint16)
    pieces[word, np.minimum(place, MAX_PIECES)] = found
    return pieces[:, :MAX_PIECES]


def lengths(pieces: np.ndarray) -> np.ndarray:
    """About how long each word's vector is. The model gives "also" 2, "system" 10 and "opera" 23: it says how much."""
    return np.sqrt(_model().squares[pieces].sum(axis=1))


def embed(bags: csr_array, pieces: np.ndarray) -> np.ndarray:
    """(bags, 256) the weighted sum of each bag's word vectors, where column j is the word `pieces[j]`."""
    vectors = _model().vectors
    used = pieces.take(bags.indices, axis=0).ravel()
    cells = (used > 0).nonzero()[0]
    entries = cells // MAX_PIECES
    by_piece = (bags.data[entries], used[cells].astype(np.intp), entries.searchsorted(bags.indptr))
    return csr_array(by_piece, shape=(bags.shape[0], len(vectors))) @ vectors


def cosine(pieces: np.ndarray, other_pieces: np.ndarray) -> float:
    """How alike two words are."""
    first, second = (_model().vectors.take(each, axis=0).sum(axis=0) for each in (pieces, other_pieces))
    return float(first @ second / (math.sqrt((first @ first) * (second @ second)) or 1))


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. Zero rows stay zero."""
    return vectors * (np.maximum(np.vecdot(vectors, vectors), 1e-20) ** -0.5)[:, None]

"""Word vectors: WordLlama's table of word pieces, read from its files. A word's vector is the sum of its pieces'."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file

from qclust.compiled import compiled, inner
from qclust.text.word_pieces import piece_tokenizer

DIMENSIONS = 256
MAX_PIECES = 6  # of one word; piece 0 pads the shorter ones
_WORD_START = "▁"


class _Model(NamedTuple):
    tokenizer: Any
    vectors: np.ndarray  # (pieces, 256) int8, since memory traffic, not arithmetic, limits the summing
    scales: np.ndarray  # (pieces,) what turns those back into the real values
    squares: np.ndarray  # (pieces,) each vector's squared length
    starts_word: np.ndarray  # (pieces,)


@cache
def _model() -> _Model:
    # Importing the package would configure logging and try a download.
    folder = Path(str(distribution("wordllama").locate_file("wordllama")))
    vectors = load_file(folder / "weights/l2_supercat_256.safetensors").popitem()[1]
    tokenizer = piece_tokenizer((folder / "tokenizers/l2_supercat_tokenizer_config.json").read_text("utf-8"))
    vocabulary = tokenizer.get_vocab()
    vectors[[0, vocabulary[_WORD_START]]] = 0
    starts_word = np.zeros(len(vectors), bool)
    starts_word[[number for piece, number in vocabulary.items() if piece.startswith(_WORD_START)]] = True
    blocks = [_quantised(block.astype(np.float32)) for block in np.array_split(vectors, 32)]
    vectors, scales, squares = map(np.concatenate, zip(*blocks, strict=True))
    return _Model(tokenizer, vectors, scales, squares, starts_word)


def _quantised(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    scales = np.abs(vectors).max(axis=1) / 127 + np.float32(1e-9)
    return np.rint(vectors / scales[:, None]).astype(np.int8), scales, np.vecdot(vectors, vectors)


def pieces_of(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """(words, MAX_PIECES) piece numbers, and about how long each word's vector is.

    Specific words have long vectors: "also" has 2, "system" 10 and "opera" 23.
    """
    model = _model()
    found = np.array(model.tokenizer.encode(" ".join(words), add_special_tokens=False).ids)
    return _by_word(found, len(words), model.starts_word, model.squares)


@compiled
def _by_word(found: np.ndarray, count: int, starts_word: np.ndarray, squares: np.ndarray) -> tuple:
    pieces, totals, word, place = np.zeros((count, MAX_PIECES), np.uint16), np.zeros(count, np.float32), -1, 0
    for piece in found:
        if starts_word[piece]:
            word, place = word + 1, 0
        if place < MAX_PIECES and word < count:
            pieces[word, place], totals[word], place = piece, totals[word] + squares[piece], place + 1
    return pieces, np.sqrt(totals)


def embed(bounds: np.ndarray, chosen: np.ndarray, weights: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Row i is the weighted sum of the vectors of `chosen[bounds[i]:bounds[i + 1]]`, at length 1 or 0.

    Those are places in `words`, which has their `pieces`, or -1 for none.
    """
    return _embed(bounds, chosen, weights, words, _model().vectors, _model().scales)


@compiled
def _embed(
    bounds: np.ndarray,
    chosen: np.ndarray,
    weights: np.ndarray,
    words: np.ndarray,
    vectors: np.ndarray,
    scales: np.ndarray,
) -> np.ndarray:
    sums = np.zeros((len(bounds) - 1, DIMENSIONS), np.float32)
    for row in range(len(sums)):
        for entry in range(bounds[row], bounds[row + 1]):
            for place in range(MAX_PIECES if chosen[entry] >= 0 else 0):
                piece = words[chosen[entry]].pieces[place]
                if piece:
                    weight = weights[entry] * scales[piece]
                    for dimension in range(DIMENSIONS):
                        sums[row, dimension] += weight * np.float32(vectors[piece, dimension])
        rescale(sums[row], 1.0)
    return sums


@inner
def rescale(vector: np.ndarray, length: float) -> np.bool_:
    """Give a vector this length. False if it is zero, and stays so."""
    square = np.float32(1e-20)
    for place in range(len(vector)):
        square += vector[place] * vector[place]
    factor = np.float32(length / np.sqrt(square))
    for place in range(len(vector)):
        vector[place] *= factor
    return square > 2e-20


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. Zero rows stay zero."""
    return vectors * (np.maximum(np.vecdot(vectors, vectors), 1e-20) ** -0.5)[..., None]

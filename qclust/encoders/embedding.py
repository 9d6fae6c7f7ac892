"""Embedding documents with any encoder."""

import hashlib
from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np

from qclust.cache import Cache
from qclust.errors import InputError
from qclust.progress import track

MAX_CHARS = 1_000  # of a document; an encoder reads fewer still
TEXTS_AT_ONCE = 256
CACHE_BYTES = 128 << 20
ENTRY_BYTES = 300  # that a cached embedding takes beside its numbers


@runtime_checkable
class Encoder(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """One row of numbers for each text."""


class CachingEncoder:
    """Remembers the latest embeddings by a hash of their text, so that a text seen before costs nothing."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._cache: Cache[np.ndarray] = Cache(CACHE_BYTES)

    def encode(self, texts: list[str]) -> np.ndarray:
        keys = [hashlib.sha256(text.encode()).digest() for text in texts]
        rows: list[Any] = [self._cache.get(key) for key in keys]
        if new := [place for place, row in enumerate(rows) if row is None]:
            for place, embedding in zip(new, self._encoder.encode([texts[place] for place in new]), strict=True):
                row = np.array(embedding, np.float32)
                rows[place] = self._cache.put(keys[place], row, row.nbytes + ENTRY_BYTES)
        return np.array(rows)


def embed(docs: Iterable[Iterable[str]], encoder: Encoder) -> np.ndarray:
    """(documents, dimensions) for documents given as their fields' texts. One with no text gets zeros."""
    texts = list(map(as_one_text, docs))
    distinct = sorted(set(texts) - {""}, key=lambda text: (len(text), text))  # an encoder may pad to the longest
    batches = [distinct[start : start + TEXTS_AT_ONCE] for start in range(0, len(distinct), TEXTS_AT_ONCE)]
    parts = [as_embeddings(encoder.encode(batch), len(batch), "The model") for batch in track(batches, "Embedding")]
    blank = np.zeros((1, parts[0].shape[1] if parts else 1), np.float32)  # one column broadcasts against any
    row_of = {text: row for row, text in enumerate([*distinct, ""])}
    return np.concatenate([*parts, blank])[[row_of[text] for text in texts]]


def as_embeddings(given: Any, count: int, source: str) -> np.ndarray:
    """A checked matrix of `count` rows, each of length 1 or all zeros. `source` says where it came from."""
    try:
        matrix = np.asarray(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        matrix = np.empty(0)
    if matrix.ndim != 2 or len(matrix) != count:
        found = f"it has {len(matrix):,} rows" if matrix.ndim == 2 else "it is no table of numbers"
        raise InputError(f"{source} must give one row of numbers for each of {count:,} documents, but {found}.")
    largest = np.abs(matrix).max(axis=1, keepdims=True, initial=1e-300)
    if not np.isfinite(largest).all():
        row = np.isfinite(largest).argmin()
        raise InputError(f"{source} gives NaN or infinity in row {row}. Give zeros where there is no embedding.")
    scaled = (matrix / largest).astype(np.float32)  # first, so that the squares can't overflow
    return scaled / np.linalg.norm(scaled, axis=1, keepdims=True).clip(1)


def as_one_text(fields: Iterable[str]) -> str:
    """Short fields come first, so that a long one can't push the title past what the encoder reads."""
    text = ". ".join(sorted(filter(None, fields), key=lambda field: (len(field), field)))
    return text[:MAX_CHARS].encode(errors="replace").decode()

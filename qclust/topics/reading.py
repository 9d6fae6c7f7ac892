"""The texts of the documents to cluster, and the embeddings that they bring with them."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qclust.documents import Document, is_missing, values_at
from qclust.errors import InputError
from qclust.fields import prose_at, prose_columns
from qclust.hierarchy.points import Points, distinct
from qclust.options import Options

MAX_DOCUMENTS = 100_000


class Corpus(NamedTuple):
    fields: list[str]  # the fields that were read
    points: Points
    # One entry for each point:
    texts: list[tuple[str, ...]]  # by field
    stored: np.ndarray | None  # its embedding from `vector_field`


def read_corpus(docs: Sequence[Document], options: Options, keys: Sequence[tuple] | None = None) -> Corpus:
    """Documents with the same text are one point, unless their embeddings or their `keys` differ.

    Points are in the order of their texts' checksums. So the first few are a fair sample, and it stays almost the
    same when a document comes or goes.
    """
    if len(docs) > MAX_DOCUMENTS:
        raise InputError(f"Topics take at most {MAX_DOCUMENTS:,} documents, not {len(docs):,}. Cluster a sample.")
    columns = prose_columns(docs, list(options.boosts()), options.max_chars)
    stored = _read_vectors(docs, options.vector_field) if options.vector_field else None
    texts = list(zip(*columns.values(), strict=True)) or [()] * len(docs)
    checksums = [zlib.crc32("".join(own).encode(errors="replace")) for own in texts]
    marks = [each for each in (None if stored is None else list(map(bytes, stored)), keys) if each]
    contents, points = distinct(list(zip(checksums, texts, *marks, strict=True)))
    stored = None if stored is None else stored[points.first_rows()]
    return Corpus(list(columns), points, [content[1] for content in contents], stored)


def label_texts(docs: Sequence[Document], points: Points, path: str, max_chars: int) -> list[tuple[str, ...]]:
    """Each point's text in `label_field`. Where copies differ in it, the last in sorted order speaks for them."""
    return [(max(prose_at(docs[row], path, max_chars) for row in rows),) for rows in points.rows()]


def _read_vectors(docs: Sequence[Document], path: str) -> np.ndarray:
    """(documents, dimensions), with zeros for a document that has none."""
    vectors = [_read_vector(doc, path, row) for row, doc in enumerate(docs)]
    sizes = {len(vector) for vector in vectors} - {0}
    if len(sizes) > 1:
        raise InputError(
            f"The vectors in [{path}] have different lengths, {min(sizes)} and {max(sizes)}. "
            "Cluster documents that were embedded by one model."
        )
    matrix = np.zeros((len(docs), max(sizes, default=0)), np.float32)
    for row, vector in enumerate(vectors):
        matrix[row, : len(vector)] = vector
    return matrix


def _read_vector(doc: Document, path: str, row: int) -> np.ndarray:
    values = doc.get(path)
    if not isinstance(values, list | np.ndarray):
        values = [value for value in values_at(doc, path) if not is_missing(value)]
    try:
        vector = np.asarray(values, np.float64).ravel()
        largest = np.abs(vector).max(initial=0)
        if np.isfinite(largest):
            return vector / (largest or 1)  # only the direction counts, and this always fits float32
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"[{path}] of document {row} is not a list of finite numbers. Point [vector_field] at an embedding."
    )

"""The embeddings that documents bring with them."""

from collections.abc import Sequence

import numpy as np

from qclust.documents import Document, is_missing, values_at
from qclust.errors import InputError


def read_vectors(docs: Sequence[Document], path: str) -> np.ndarray:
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

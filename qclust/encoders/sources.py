"""Where the documents' embeddings come from: a model, a matrix, or a field of the documents."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import numpy as np

from qclust.documents import Document, is_missing, values_at
from qclust.encoders.embedding import Encoder, as_embeddings
from qclust.encoders.loading import encoder_of
from qclust.errors import InputError
from qclust.options import Options

Source = Encoder | np.ndarray | None


def embedding_source(docs: Sequence[Document], options: Options, model: object, vectors: Any) -> Source:
    """The embeddings themselves, with a row for each document, or else the encoder that will make them."""
    sources = {"model": model, "vectors": vectors, "vector_field": options.vector_field}
    given = [name for name, source in sources.items() if source is not None]
    if len(given) > 1:
        raise InputError(f"Options [{given[0]}] and [{given[1]}] both give embeddings. Remove one.")
    if given and options.metric != "cosine":
        raise InputError(f"Option [{given[0]}] needs the cosine metric. Remove it, or remove [{options.metric}].")
    if path := options.vector_field:
        return _matrix(
            [doc[path] if path in doc else values_at(doc, path) for doc in docs], len(docs), f"Field [{path}]"
        )
    if isinstance(vectors, str):
        raise InputError(
            f"Option [vectors] takes the numbers themselves. To read a column, give vector_field={vectors!r}."
        )
    if vectors is not None:
        return _matrix(vectors, len(docs), "Option [vectors]")
    return None if model is None else encoder_of(model)


def _matrix(given: Any, count: int, source: str) -> np.ndarray:
    """(documents, dimensions), with zeros for a document that has none."""
    if getattr(given, "ndim", 1) != 1 or not isinstance(given, Iterable):
        return as_embeddings(given, count, source)
    vectors = [_vector(values, row, source) for row, values in enumerate(given)]
    sizes = {len(vector) for vector in vectors} - {0}
    if len(sizes) > 1:
        raise InputError(
            f"{source} has vectors of different lengths, {min(sizes)} and {max(sizes)}. "
            "Cluster documents that were embedded by one model."
        )
    matrix = np.zeros((len(vectors), max(sizes, default=0)))
    for row, vector in enumerate(vectors):
        matrix[row, : len(vector)] = vector
    return as_embeddings(matrix, count, source)


def _vector(values: Any, row: int, source: str) -> np.ndarray:
    try:
        if isinstance(values, str):  # a table's cell holds it as "[0.1, 0.2]"
            values = msgspec.json.decode(values.strip() or "[]", type=list[float])
        vector = np.asarray([] if is_missing(values) else values, np.float64)
        if vector.ndim and np.isfinite(vector).all():
            return vector.ravel()
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{source} has no list of finite numbers for document {row}. Give an embedding, or nothing.")

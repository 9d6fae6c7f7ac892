"""Where the documents' embeddings come from: a model, a matrix, or a field of the documents."""

from collections.abc import Sequence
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
    if options.vector_field:
        return as_embeddings(_stored(docs, options.vector_field), len(docs), f"Field [{options.vector_field}]")
    if vectors is not None:
        rows = vectors.tolist() if getattr(vectors, "dtype", None) == np.object_ else vectors  # a column of arrays
        return as_embeddings(rows, len(docs), "Option [vectors]") if docs else None
    return None if model is None else encoder_of(model)


def _stored(docs: Sequence[Document], path: str) -> np.ndarray:
    """(documents, dimensions), with zeros for a document that has none."""
    vectors = [_vector_at(doc, path, row) for row, doc in enumerate(docs)]
    sizes = {len(vector) for vector in vectors} - {0}
    if len(sizes) > 1:
        raise InputError(
            f"The vectors in [{path}] have different lengths, {min(sizes)} and {max(sizes)}. "
            "Cluster documents that were embedded by one model."
        )
    matrix = np.zeros((len(docs), max(sizes, default=0)))
    for row, vector in enumerate(vectors):
        matrix[row, : len(vector)] = vector
    return matrix


def _vector_at(doc: Document, path: str, row: int) -> np.ndarray:
    values = doc.get(path)
    try:
        if isinstance(values, str):  # a table's cell holds it as "[0.1, 0.2]"
            values = msgspec.json.decode(values.strip() or "[]", type=list[float])
        elif not isinstance(values, list | np.ndarray):
            values = [value for value in values_at(doc, path) if not is_missing(value)]
        if np.isfinite(vector := np.asarray(values, np.float64).ravel()).all():
            return vector
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f"[{path}] of document {row} is not a list of finite numbers. Point [vector_field] at an embedding."
    )

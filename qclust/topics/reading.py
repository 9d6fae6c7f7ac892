"""The texts of the documents to cluster, and their embeddings."""

import zlib
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from qclust.documents import Document, is_missing
from qclust.encoders.embedding import Encoder, embed
from qclust.encoders.sources import Source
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
    embeddings: np.ndarray | None  # from a sentence encoder, whether ours or the caller's


def read_corpus(docs: Sequence[Document], options: Options, source: Source, keys: Sequence[tuple] | None) -> Corpus:
    """Documents with the same text are one point, unless their embeddings or their `keys` differ.

    Points are in the order of their texts' checksums. So the first few are a fair sample, and it stays almost the
    same when a document comes or goes.
    """
    if len(docs) > MAX_DOCUMENTS:
        raise InputError(f"Topics take at most {MAX_DOCUMENTS:,} documents, not {len(docs):,}. Cluster a sample.")
    if docs and not isinstance(source, np.ndarray) and all(map(_is_row_of_numbers, docs[:10])):
        raise InputError(
            "These documents are rows of numbers, and topics need text. "
            "Give embeddings as [vectors] beside their texts, or use the metric [euclidean]."
        )
    columns = prose_columns(docs, list(options.boosts()), options.max_chars)
    texts = list(zip(*columns.values(), strict=True)) or [()] * len(docs)
    checksums = [zlib.crc32("".join(own).encode(errors="replace")) for own in texts]
    embeddings = embed(texts, source) if isinstance(source, Encoder) else source
    marks = [each for each in (None if embeddings is None else list(map(bytes, embeddings)), keys) if each]
    contents, points = distinct(list(zip(checksums, texts, *marks, strict=True)))
    embeddings = embeddings[points.first_rows()] if embeddings is not None and embeddings.any() else None
    return Corpus(list(columns), points, [content[1] for content in contents], embeddings)


def _is_row_of_numbers(doc: Document) -> bool:
    """A matrix's columns have numbers for names, unlike the fields of a search's hits."""
    return bool(doc) and all(
        str(name).isdigit() and isinstance(value, Real) and not is_missing(value) for name, value in doc.items()
    )


def label_texts(docs: Sequence[Document], points: Points, path: str, max_chars: int) -> list[tuple[str, ...]]:
    """Each point's text in `label_field`. Where copies differ in it, the last in sorted order speaks for them."""
    return [(max(prose_at(docs[row], path, max_chars) for row in rows),) for rows in points.rows()]

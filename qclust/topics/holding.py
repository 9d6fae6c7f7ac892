"""Which documents of a list a label is true of, when the label was made for another list."""

from collections.abc import Sequence

import numpy as np

from qclust.documents import Document
from qclust.fields import prose_columns
from qclust.options import Options
from qclust.text.analysis import analyse
from qclust.text.embeddings import DIMENSIONS, unit
from qclust.text.subjects import ABOUT, subjects
from qclust.topics.features import holders, vectorise


def holding(docs: Sequence[Document], labels: Sequence[str], fields: Sequence[str], options: Options) -> np.ndarray:
    """(labels, documents) whether each holds a label's words or those of a part that it lists, or is on its subject."""
    columns = prose_columns(docs, fields, options.max_chars)
    text = analyse(list(zip(*columns.values(), strict=True)), options)
    features, known = vectorise(text, Options(), None, None), subjects(text.english > 0.5)
    found = np.zeros((len(labels), len(docs)), bool)
    for row, label in zip(found, labels, strict=True):
        for part in label.split(", ") if options.metric == "cosine" else [label]:
            row[holders(np.array([*text.terms_in(part), -1], np.int32), features.by_term)] = True
        if options.metric == "cosine" and label.lower() in known.names:
            row |= unit(features.dense[:, :DIMENSIONS]) @ known.vectors[known.names.index(label.lower())] > ABOUT
    return found

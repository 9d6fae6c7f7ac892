"""Words that belong to the site and not to the page: "Subscribe to our newsletter", "… - BBC News"."""

import numpy as np

from qclust.compiled import compiled
from qclust.text.analysis import QUERY, Analysis
from qclust.text.hashing import factorize, mix
from qclust.text.tokens import DASH, SPACE

SENTENCE_WORDS = 4  # a shorter run of words that recurs is likely a topic
SENTENCE_REPEATS, SENTENCE_SHARE = 4, 0.1  # it recurs at least this often, and in this share of the documents
SITE_REPEATS = 3
MOST_OF_A_DOCUMENT = 0.7


def boilerplate(text: Analysis) -> np.ndarray:
    """For each token, whether it's in a sentence, or a title's tail, that many documents repeat word for word."""
    return _boilerplate(text.term, text.kind, text.tokens.gaps, text.tokens.bounds, text.bounds)


@compiled
def _boilerplate(
    term: np.ndarray, kind: np.ndarray, gaps: np.ndarray, fields: np.ndarray, documents: np.ndarray
) -> np.ndarray:
    # A passage is a run of words without punctuation, or all that follows the last dash in a field.
    starts, is_tail, hashes = (
        np.empty(len(term) + 1, np.int64),
        np.empty(len(term), np.bool_),
        np.empty_like(term, np.int64),
    )
    count = 0
    for field in range(len(fields) - 1):
        tail = end = fields[field + 1]
        for token in range(max(fields[field] + 1, end - 2 * SENTENCE_WORDS), end):
            tail = token if gaps[token] == DASH else tail
        for token in range(fields[field], end):
            if gaps[token] < SPACE and token <= tail:
                starts[count], is_tail[count], hashes[count] = token, token == tail, token == tail
                count += 1
            hashes[count - 1] = mix(hashes[count - 1], term[token] + 2)
    starts[count] = len(term)

    passage, firsts = factorize(hashes[:count])
    repeats = np.zeros(len(firsts), np.int32)
    for number in passage:
        repeats[number] += 1
    enough = max(SENTENCE_REPEATS, SENTENCE_SHARE * (len(documents) - 1))
    marked = np.zeros(len(term), np.bool_)
    for at, number in enumerate(passage):
        start, end = starts[at], starts[at + 1]
        if (
            repeats[number] >= SITE_REPEATS
            if is_tail[at]
            else repeats[number] >= enough and end - start >= SENTENCE_WORDS
        ):
            marked[start:end] = QUERY not in kind[start:end]  # what the user searched for is no boilerplate
    for document in range(len(documents) - 1):
        own = marked[documents[document] : documents[document + 1]]
        if own.sum() >= MOST_OF_A_DOCUMENT * len(own):  # then it is what the document says
            own[:] = False
    return marked

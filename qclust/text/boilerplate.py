"""Words that belong to the site and not to the page: "Subscribe to our newsletter", "… - BBC News"."""

import numpy as np

from qclust.text.tokens import Tokens

SENTENCE_WORDS = 4
SENTENCE_REPEATS, SENTENCE_SHARE = 4, 0.1  # at least this many documents, and this share of them
NAME_REPEATS = 3


def boilerplate(tokens: Tokens, term: np.ndarray, document: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each token, whether it's in a sentence, or a title's tail, that many documents repeat word for word."""
    starts = (~tokens.joined).nonzero()[0]
    if not len(starts):
        return np.zeros(0, bool)
    sizes = np.diff(starts, append=len(term))
    fingerprints = np.add.reduceat(np.sqrt(term + np.pi), starts)  # equal for the same words, and hardly ever else
    _, run, repeats = np.unique(fingerprints, return_inverse=True, return_counts=True)
    repeats = repeats[run]
    marked = (sizes >= SENTENCE_WORDS) & (repeats >= max(SENTENCE_REPEATS, SENTENCE_SHARE * (document[-1] + 1)))

    # A site's name ends a field, after a dash or a bar.
    lasts = starts.searchsorted(tokens.bounds[1:]) - 1
    for last in lasts[repeats[lasts] >= NAME_REPEATS].tolist():
        at = tokens.starts[starts[last]]
        marked[last] |= tokens.text[at - 3 : at] in (" - ", " | ", " – ", " — ")

    # What holds the query's words, or is most of a document, is what the document says.
    marked &= ~np.logical_or.reduceat(asked, starts)
    owner = document[starts]
    marked &= (2 * np.bincount(owner, sizes * marked) < np.bincount(owner, sizes))[owner]
    return marked.repeat(sizes)

"""Words that belong to the site and not to the page: "Subscribe to our newsletter", "… - BBC News"."""

import math

import numpy as np

from qclust.text.tokens import Tokens

SENTENCE_WORDS = 4
SENTENCE_REPEATS, SENTENCE_SHARE = 4, 0.1  # at least this many documents, and this share of them
NAME_REPEATS = 3
_DASHES = np.array([ord(dash) for dash in "-|–—"])


def boilerplate(tokens: Tokens, term: np.ndarray, document: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """For each token, whether it's in a sentence, or a title's tail, that many documents repeat word for word."""
    starts = (~tokens.joined).nonzero()[0]
    if not len(starts):
        return np.zeros(0, bool)
    sizes = np.concatenate([starts[1:], [len(term)]]) - starts
    fingerprints = np.add.reduceat(np.sqrt(term + np.pi), starts)  # equal for the same words, and hardly ever else
    sentences = (sizes >= SENTENCE_WORDS).nonzero()[0]
    sentences = _repeated(
        sentences, fingerprints, max(SENTENCE_REPEATS, math.ceil(SENTENCE_SHARE * (document[-1] + 1)))
    )

    # A site's name ends a field, after a dash or a bar.
    names = starts.searchsorted(tokens.bounds[1:][tokens.bounds[1:] > tokens.bounds[:-1]]) - 1
    before = tokens.codes.take(tokens.starts[starts[names], None] - [3, 2, 1], mode="clip")
    dashed = (before[:, 0] == ord(" ")) & (before[:, 2] == ord(" ")) & (before[:, 1, None] == _DASHES).any(axis=1)
    names = _repeated(names[dashed], fingerprints, NAME_REPEATS)
    if not (len(sentences) or len(names)):
        return np.zeros(len(term), bool)

    # What holds the query's words, or is nearly all of a document, is what the document says.
    marked, owner = np.zeros(len(starts), bool), document[starts]
    marked[sentences] = marked[names] = True
    marked &= ~np.logical_or.reduceat(asked, starts)
    marked &= (np.bincount(owner, sizes * marked) < 0.7 * np.bincount(owner, sizes))[owner]
    return marked.repeat(sizes)


def _repeated(runs: np.ndarray, fingerprints: np.ndarray, times: int) -> np.ndarray:
    """Those of the runs whose words occur this many times among them."""
    ordered = np.sort(fingerprints[runs])
    common = ordered[times - 1 :][ordered[times - 1 :] == ordered[: 1 - times]]
    return runs[np.isin(fingerprints[runs], common)] if len(common) else runs[:0]

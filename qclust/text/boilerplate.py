"""Words that belong to the sender and not the subject: "Subscribe to our newsletter", "… - BBC News", a signature."""

import numpy as np

from qclust.compiled import compiled
from qclust.text.analysis import QUERY, Analysis
from qclust.text.hashing import factorize, mix
from qclust.text.tokens import DASH, SPACE
from qclust.text.words import CONTENT

SENTENCE_WORDS = 4  # a shorter run of words that recurs is likely a topic
SENTENCE_REPEATS, SENTENCE_SHARE = 4, 0.1  # it recurs at least this often, and in this share of the documents
TAIL_WORDS, TAIL_REPEATS = 60, 3  # a field's last words, from a dash or a new line on, need recur only this often
MOST_OF_A_DOCUMENT, FEWEST_OTHERS = 0.7, 2  # so large a share is no boilerplate, unless this many other words remain


def boilerplate(text: Analysis) -> np.ndarray:
    """For each token, whether it's in a sentence, or a field's tail, that many documents repeat word for word."""
    return _boilerplate(text.term, text.kind, text.tokens.gaps, text.tokens.bounds, text.bounds)


@compiled
def _boilerplate(
    term: np.ndarray, kind: np.ndarray, gaps: np.ndarray, fields: np.ndarray, documents: np.ndarray
) -> np.ndarray:
    passages = np.empty((3, 2 * len(term)), np.int64)
    starts, ends, hashes = passages[0], passages[1], passages[2]
    needed, count = np.empty(2 * len(term), np.int32), 0  # the repeats that make it boilerplate
    enough = max(SENTENCE_REPEATS, np.ceil(SENTENCE_SHARE * (len(documents) - 1)))
    for field in range(len(fields) - 1):
        end, sentence, tail = fields[field + 1], 0, 1
        for token in range(end - 1, fields[field] - 1, -1):  # backwards, so that each tail extends the one before
            sentence, tail = mix(sentence, term[token] + 2), mix(tail, term[token] + 2)
            if gaps[token] == DASH and token > fields[field] and fields[field + 1] - token <= TAIL_WORDS:
                starts[count], ends[count], hashes[count], needed[count] = token, fields[field + 1], tail, TAIL_REPEATS
                count += 1
            if gaps[token] < SPACE:
                starts[count], ends[count], hashes[count], needed[count] = token, end, sentence, enough
                count, end, sentence = count + (end - token >= SENTENCE_WORDS), token, 0

    passage = factorize(hashes[:count])[0]
    repeats, marked = np.bincount(passage), np.zeros(len(term), np.bool_)
    for at, number in enumerate(passage):
        if repeats[number] >= needed[at] and QUERY not in kind[starts[at] : ends[at]]:  # the user searched for that
            marked[starts[at] : ends[at]] = True
    for document in range(len(documents) - 1):
        start, end = documents[document], documents[document + 1]
        rest = 0
        for token in range(start, end):
            rest += kind[token] == CONTENT and not marked[token]
        if rest < FEWEST_OTHERS and marked[start:end].sum() >= MOST_OF_A_DOCUMENT * (end - start):
            marked[start:end] = False  # it is what the document says
    return marked

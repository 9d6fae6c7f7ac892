"""The few of a cluster's phrases that are worth weighing as its label."""

import numpy as np

from qclust.compiled import compiled, inner
from qclust.labels.descriptiveness import Counts, descriptiveness
from qclust.text.analysis import QUERY
from qclust.text.hashing import factorize
from qclust.text.phrases import MAX_PIECES, MENTION, find_mentions
from qclust.text.tokens import GLUE
from qclust.text.words import STOP

SHORTLIST = 12
DISSENT = 0.25  # a statement is no candidate if a larger share of its mentions say the opposite
SPELLINGS = 6  # mentions kept of each, from different members, to find its usual spelling

CANDIDATE = np.dtype(
    [
        ("terms", "i4", MAX_PIECES + 2),  # padded with -1
        ("mentions", "i4", (SPELLINGS, 3)),  # start, end and verb
        ("writers", "i4"),  # how many members mention it
        ("whole", "f4"),  # the mean `whole` of its mentions
        ("negated", "f4"),  # the share of its mentions that are
        ("query", "i4"),  # 1 if it holds a word of the search
        ("subject", "i4"),  # its number if it is a broad subject, and else -1
        ("grade", "i4"),  # UNUSABLE, NAME or FIT, set in `scoring`
    ]
)


@compiled
def shortlist(
    members: np.ndarray, own: Counts, parent: Counts, tokens: np.ndarray, bounds: np.ndarray, least: int
) -> np.ndarray:
    """The best phrases whose words `least` members hold. A last, blank CANDIDATE is room for a subject."""
    mentions = _mentions(members, tokens, bounds, own.frequency, least)
    number, firsts = factorize(mentions["phrase"].copy())
    found, uses, last = np.zeros(len(firsts) + 1, CANDIDATE), np.zeros(len(firsts)), np.full(len(firsts), -1)
    for at, each in enumerate(number):
        phrase, mention, uses[each] = found[each], mentions[at], uses[each] + 1
        phrase.whole += (mention.whole - phrase.whole) / uses[each]
        phrase.negated += (mention.negated - phrase.negated) / uses[each]
        if last[each] != mention.document:
            kept = phrase.mentions[min(phrase.writers, SPELLINGS - 1)]
            kept[0], kept[1], kept[2] = mention.start, mention.end, mention.verb
            last[each], phrase.writers = mention.document, phrase.writers + 1
    promise = np.zeros(len(found))
    for each in range(len(firsts)):
        if found[each].writers >= min(least, 2) and not DISSENT < found[each].negated < 1 - DISSENT:
            promise[each] = _describe(found[each], tokens, own, parent)
    best, count = np.full(SHORTLIST + 1, len(firsts)), 0
    while count < SHORTLIST and promise.max() > 0:
        best[count] = promise.argmax()
        promise[best[count]], count = 0, count + 1
    return found[best[: count + 1]]


@compiled
def _mentions(
    members: np.ndarray, tokens: np.ndarray, bounds: np.ndarray, frequency: np.ndarray, least: int
) -> np.ndarray:
    mentions, count = np.empty(4 * MAX_PIECES, MENTION), 0
    for member in members:
        for start in range(bounds[member], bounds[member + 1]):
            first = tokens[start]
            if frequency[first.term] >= least or first.kind == QUERY or first.answer or tokens[start + 1].gap == GLUE:
                if count + 2 * MAX_PIECES >= len(mentions):
                    mentions = np.concatenate((mentions, mentions))
                for _ in range(find_mentions(tokens, start, frequency, least, mentions[count:])):
                    mentions[count].document, count = member, count + 1
    return mentions[:count]


@inner
def _describe(phrase: np.record, tokens: np.ndarray, own: Counts, parent: Counts) -> float:
    """Fill in a phrase's terms, and score it: by its rarest term, its wholeness and its number of writers."""
    start, end, verb = phrase.mentions[0, 0], phrase.mentions[0, 1], phrase.mentions[0, 2]
    count = rarest = 0
    for at in range(start, end + (verb >= 0)):
        token = tokens[at if at < end else verb]
        phrase.query |= token.kind == QUERY
        if token.kind < STOP:
            rarest = token.term if not count or own.frequency[token.term] < own.frequency[rarest] else rarest
            phrase.terms[count], count = token.term, count + 1
    phrase.terms[count:], phrase.subject = -1, -1
    if not count or (phrase.terms[0] == phrase.terms[1] and count == 2 and not token.capital):  # "dog dogs"
        return 0
    fit = own.frequency[rarest] ** 2 / parent.frequency[rarest] * (phrase.whole + 0.01)
    return fit * np.sqrt((phrase.writers - 0.9) * (1 + max(descriptiveness(rarest, own, parent), 0)))

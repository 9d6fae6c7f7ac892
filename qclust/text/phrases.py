"""The chunker: it finds noun phrases such as "Bank of England", and statements such as "transfer failed"."""

import numpy as np

from qclust.compiled import compiled, inner
from qclust.text import grammar
from qclust.text.analysis import BARRED, QUERY, Analysis
from qclust.text.grammar import DETERMINER, GERUND, NAME, PARTICIPLE, PREPOSITION, SUBJECT, VERB
from qclust.text.hashing import factorize, mix
from qclust.text.languages import ENGLISH
from qclust.text.tokens import GLUE, SEAM, SPACE
from qclust.text.words import IDENTIFIER, MARK, PIECE, STOP, WEAK

MAX_WORDS, MAX_PIECES = 4, 8  # in a phrase: words or, in a script without spaces, pieces
MAX_GAP = 4  # stop words between a noun and its verb: "the transfer has still not arrived"
FRAGMENT = 0.1  # how whole a phrase is if it always has the same neighbour, as "Elton" has
TERSE = 40  # words in a field. In a longer one a statement is just a sentence: "the transform is orthogonalized".
BOUND = 0.5  # a preposition that follows a word more often than this belongs to it: "top up", "located in"

TOKEN = np.dtype(
    [
        ("term", "i4"),
        ("forward", "f4"),  # the share of the previous word's uses that this word follows
        ("backward", "f4"),  # the share of this word's uses that follow the previous word
        *((name, "u1") for name in ("kind", "tag", "gap")),
        *((name, "?") for name in ("capital", "boilerplate")),
        ("noun_first", "?"),  # its language puts modifiers after the noun
        ("terse", "?"),  # it is English, and its field is short enough to be a ticket or a subject line
        ("answer", "u1"),  # if it begins a field of a few words, such as a survey's "Too expensive", their number
        ("nominal", "?"),  # it is a noun, or can describe one
        ("particle", "?"),  # the "up" of "top up"
    ],
    align=True,
)
MENTION = np.dtype(
    [
        *((name, "i8") for name in ("start", "end", "document")),
        ("verb", "i8"),  # the token that makes a statement of the phrase, or -1
        ("negated", "i8"),
        ("phrase", "i8"),  # a hash that is the same for the same stems in the same order
        ("whole", "f8"),  # from 0 to 1, how well it stands without the words beside it
    ]
)


def read_tokens(text: Analysis, boilerplate: np.ndarray) -> np.ndarray:
    """A TOKEN for each token, and two blank ones, so that looking ahead needs no test for the end."""
    padded = np.zeros(len(text.term) + 2, TOKEN)
    tokens = padded[:-2]
    tokens["term"], tokens["kind"], tokens["tag"], tokens["gap"] = text.term, text.kind, text.tag, text.tokens.gaps
    tokens["capital"], tokens["boilerplate"] = text.words["capital"].take(text.word), boilerplate
    language = text.languages.repeat(text.bounds[1:] - text.bounds[:-1])
    tokens["noun_first"] = grammar.head_first(language)
    sizes = text.tokens.bounds[1:] - text.tokens.bounds[:-1]
    is_answer = (sizes > 1) & (sizes <= MAX_WORDS)
    tokens["terse"] = (sizes <= TERSE).repeat(sizes) & (language == ENGLISH)  # only its negations are known
    padded["answer"][text.tokens.bounds[:-1][is_answer]] = sizes[is_answer]
    _relate_neighbours(padded, np.bincount(text.term), len(tokens))
    return padded


@compiled
def _relate_neighbours(tokens: np.ndarray, uses: np.ndarray, count: int) -> None:
    """Fill in the rest of each token, given the number of `uses` of each term."""
    hashes = np.zeros(count, np.int64)  # of each word with the one before, or 0 where the two say nothing of each other
    for at in range(count):
        before, token = tokens[at - 1], tokens[at]
        is_word = (token.kind < MARK and token.kind != IDENTIFIER) or token.kind == QUERY
        token.nominal = is_word and token.tag <= PARTICIPLE
        if token.gap >= SPACE and min(uses[before.term], uses[token.term]) > 1 and not VERB < before.tag <= SUBJECT:
            hashes[at] = mix(mix(-1, before.term), token.term)
    pair = factorize(hashes)[0]
    together = np.bincount(pair)
    for at in range(count):
        if hashes[at] and together[pair[at]] > 1:
            before, token, after = tokens[at - 1], tokens[at], tokens[at + 1]
            token.forward = together[pair[at]] / uses[before.term]
            token.backward = together[pair[at]] / uses[token.term]
            no_object = after.gap < SPACE or after.tag in (PARTICIPLE, VERB, PREPOSITION)
            token.particle = token.tag == PREPOSITION and token.forward > BOUND and before.tag <= VERB and no_object


@inner
def find_mentions(tokens: np.ndarray, start: int, frequency: np.ndarray, least: int, mentions: np.ndarray) -> int:
    """Note the phrases that begin at a token and whose terms have the `least` frequency. Returns how many there are."""
    count, digest = _find_answer(tokens, start, mentions[0]), -1
    if not _can_begin(tokens, start):
        return count
    complete = meaningful = False  # whether the words so far could end a phrase, and whether they say anything
    for end in range(start + 1, start + 1 + (MAX_PIECES if tokens[start + 1].gap == SEAM else MAX_WORDS)):
        last = tokens[end - 1]
        if last.kind > QUERY or (last.kind < STOP and frequency[last.term] < least):
            break
        if end > start + 1 and not _can_go_on(tokens, start, end - 1, complete):
            break
        if last.nominal:
            complete = last.tag <= NAME or last.noun_first
        else:  # "top up", "stand-by" and "Windows 11" are complete, but not "Bank of" or the "T" of "T-shirt"
            is_mark = last.kind == MARK and last.gap != SEAM
            complete = end > start + 1 and (is_mark or last.gap == GLUE or (last.particle and end == start + 2))
        digest = mix(digest, last.term)
        meaningful |= last.kind < PIECE or (end > start + 1 and last.kind <= MARK)
        if complete and meaningful and tokens[end].gap != GLUE:
            verb, negated = _verb(tokens, start, end) if last.terse else (-1, False)
            for with_verb in range(1 + (verb >= 0 and frequency[tokens[verb].term] >= least)):
                mention, count = mentions[count], count + 1
                mention.start, mention.end, mention.whole = start, end, _wholeness(tokens, start, end, verb)
                mention.verb, mention.negated = verb if with_verb else -1, negated and with_verb
                mention.phrase = mix(mix(digest, -1), tokens[verb].term) if with_verb else digest
    return count


@inner
def _find_answer(tokens: np.ndarray, start: int, mention: np.record) -> int:
    """A whole field of a few words is a name whatever its grammar, since a person wrote it as one. Returns 1 or 0."""
    end, digest, meaningful = start + tokens[start].answer, -1, False
    for token in tokens[start:end]:
        if token.kind in (IDENTIFIER, BARRED) or (token.gap < SPACE and digest != -1):
            return 0
        digest, meaningful = mix(digest, token.term), meaningful or token.kind <= WEAK
    mention.start, mention.end, mention.verb, mention.negated, mention.whole, mention.phrase = (
        start,
        end,
        -1,
        0,
        1,
        digest,
    )
    return int(meaningful)


@inner
def _can_begin(tokens: np.ndarray, start: int) -> bool:
    before, first, second = tokens[start - 1], tokens[start], tokens[start + 1]
    if first.gap == GLUE:
        return False
    if second.particle or (second.gap == GLUE and MARK <= first.kind <= STOP):  # "top up", "T-shirt"
        return True
    ends_compound = first.tag >= GERUND and first.gap >= SPACE and before.nominal  # the "based" of "web based"
    ends_compound &= not (first.tag == GERUND and second.forward > max(first.backward, BOUND))  # "AEG washing machine"
    return first.nominal and (first.tag <= NAME or not (first.noun_first or ends_compound))


@inner
def _can_go_on(tokens: np.ndarray, start: int, at: int, complete: bool) -> bool:
    """Whether the token `at` can follow the phrase that began at `start`."""
    before, token = tokens[at - 1], tokens[at]
    if token.gap < SPACE:
        return False
    if token.nominal:  # an English plural seldom describes the next noun: "fields slope"
        return before.tag != grammar.PLURAL or token.noun_first or before.capital
    if token.gap in (GLUE, SEAM) or (token.particle and at == start + 1):
        return True
    is_version = token.tag == grammar.NUMBER or (token.capital and before.capital)  # "Windows 11", "Vitamin C"
    return complete and (token.tag == PREPOSITION or (token.kind == MARK and before.kind != MARK and is_version))


@inner
def _wholeness(tokens: np.ndarray, start: int, end: int, verb: int) -> float:
    """From 1 down to FRAGMENT, the more often a neighbouring word extends the phrase. 0 in boilerplate."""
    before, first, after = tokens[start - 1], tokens[start], tokens[end]
    is_unit = end == start + 1 and first.gap == SPACE and before.kind == MARK  # the "cm" of "60 cm"
    left = 1 if is_unit else first.backward if before.nominal else 0
    extends = after.nominal and (after.tag < PARTICIPLE or after.noun_first or verb == end)
    right = after.forward if extends or after.particle or after.kind == MARK else 0
    return 0 if first.boilerplate else 1 - (1 - FRAGMENT) * max(left, right) ** 2


@inner
def _verb(tokens: np.ndarray, start: int, end: int) -> tuple[int, bool]:
    """The verb that makes a statement of a noun phrase, or -1, and whether it is negated."""
    at, negated = end, False
    while at < end + MAX_GAP and tokens[at].gap >= SPACE and tokens[at].kind == STOP:
        if DETERMINER <= tokens[at].tag <= SUBJECT:
            break
        at, negated = at + 1, negated or tokens[at].tag == grammar.NEGATION
    verb, after = tokens[at], tokens[at + 1]
    # "My card was declined at the till" gives "card declined", but "the lake is located in Peru" gives nothing.
    can_end = after.gap < SPACE or (at > end and after.kind == STOP and after.tag != DETERMINER)
    is_participle = verb.gap == SPACE and verb.kind <= WEAK and GERUND <= verb.tag <= PARTICIPLE
    if is_participle and can_end and after.forward <= BOUND:
        return at, negated
    # "How to change my PIN" gives "change PIN".
    subject, verb, article = tokens[start - 3], tokens[start - 2], tokens[start - 1]
    joined = subject.gap == verb.gap == article.gap == tokens[start].gap == SPACE and verb.kind <= WEAK
    acts = subject.tag == SUBJECT and verb.tag == VERB and article.tag == DETERMINER
    return start - 2 if joined and acts else -1, False

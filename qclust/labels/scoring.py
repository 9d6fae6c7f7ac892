"""The chance that a reader would call a candidate a good label for a cluster, by logistic regression."""

import math
from typing import NamedTuple

import numpy as np

from qclust.compiled import compiled, inner
from qclust.labels.candidates import shortlist
from qclust.labels.descriptiveness import Counts
from qclust.text.analysis import Analysis
from qclust.text.hashing import among, places_in
from qclust.text.phrases import read_tokens
from qclust.text.subjects import nearest_subject, subjects
from qclust.text.vectors import Rows
from qclust.topics.features import Features, holders

MEMBERS_READ = 60  # of a large cluster, for their phrases
RARE = 1 / 12  # a word that a smaller share of the members hold is in no candidate
TRUE_OF, ENOUGH = 0.45, 0.75  # a label must fit this share of the members; more than ENOUGH scores no higher
WHOLE = 0.3  # a phrase that is less whole is a fragment
COMMON = 1 / 3  # a phrase is no name if its share outside the cluster is over this times its share inside
SUBJECT_ODDS = -0.1  # for each member: the fewer they are, the likelier a subject must be, however short the list
SPELLED = 0.05  # the share of a stem's uses that must spell out a subject
GOOD_ODDS = 0.4  # a name with lower log-odds is no better than one that repeats a word from above
UNUSABLE, NAME, FIT = range(3)  # grades: a label must be FIT, unless it is a listing or the top level is given

# `python -m bench.labels SHARED fit` fits these.
WEIGHTS = {
    "coverage": 2.7,  # the share of the members that it is true of
    "whole": 1.21,  # the logarithm of how well it stands alone
    "precision": 1.06,  # the square of this cluster's share of the parent's documents with its words
    "cosine": 3.62,  # of its words with the cluster's mean tf-idf vector
    "weight": 1.53,  # of its words in that vector, against the weightiest
    "extended": -0.58,  # how often it is only part of a more exact candidate
    "wordy": -0.59,  # whether it has more than two terms
    "query": 0.41,  # whether it holds a word of the search, as "Bronx Zoo" does
    "subject": -0.67,  # whether it is a broad subject
    "nearness": 5.7,  # for a subject, the cosine of its embedding with the cluster's
    "needless": -1.18,  # for a subject, the coverage of the best phrase
    "length": 0.21,  # the logarithm of the words in a document, since longer ones give lower cosines
    "intercept": -5.82,
}
EVIDENCE = np.dtype([(name, "f8") for name in WEIGHTS])
_WEIGHTS = np.array(list(WEIGHTS.values()))


class Source(NamedTuple):
    """What `weigh` reads of a list."""

    tokens: np.ndarray
    bounds: np.ndarray  # (documents + 1,) each one's first token
    copies: np.ndarray
    by_term: Rows
    dense: np.ndarray
    subject_vectors: np.ndarray  # none, unless the list is in English
    subject_terms: np.ndarray  # -1 for one that the list lacks, and -2 for a word of the search
    subject_stems: np.ndarray  # its stem's term if the list spells that otherwise ("account", not "accounting"), or -1
    length: float


def prepare(text: Analysis, features: Features, copies: np.ndarray) -> Source:
    known, tokens = subjects(text.english > 0.5), read_tokens(text, features.boilerplate)
    stems, spellings = places_in(text.term_hashes, known.terms), places_in(text.words["key"], known.hashes)
    stem_uses = np.bincount(text.term, minlength=len(text.term_hashes) + 1)[stems]
    # The list has a subject only if its stem is often spelled that way, since "account" isn't "accounting".
    is_written = np.bincount(text.word, minlength=len(text.words) + 1)[spellings] > SPELLED * stem_uses
    terms, stems = np.where(is_written & (stem_uses > 0), stems, -1), np.where(~is_written & (stem_uses > 0), stems, -1)
    terms[among(known.terms, text.query_hashes)] = -2
    length = math.log(min(max(features.words_each, 3), 40))
    return Source(tokens, text.bounds, copies, features.by_term, features.dense, known.vectors, terms, stems, length)


@compiled
def rank(
    own: Counts, parent: Counts, source: Source, any_word: bool, used: np.ndarray, least_odds: float
) -> np.ndarray:
    """Graded candidates, best first. One with a `used` term comes after the good ones, or is UNUSABLE if that's all."""
    candidates, evidence = weigh(own, parent, source, any_word)
    keys = evidence.view(np.float64).reshape(-1, len(_WEIGHTS)) @ _WEIGHTS  # the log-odds
    true_of = min(TRUE_OF + 0.6 / len(own.points), ENOUGH)  # half of a few hits may well be another topic
    for row, each in enumerate(candidates):
        repeats = size = 0
        while each.terms[size] >= 0:
            repeats, size = repeats + (each.terms[size] in used), size + 1
        needed = max(least_odds, SUBJECT_ODDS * len(own.points)) if each.subject >= 0 else least_odds
        if repeats == size > 0:
            each.grade = UNUSABLE
        elif each.grade == NAME and evidence[row].coverage >= true_of and keys[row] >= needed:
            each.grade = FIT
        keys[row] += 1_000 * each.grade - 100 * (repeats > 0 or keys[row] < GOOD_ODDS)
    return candidates[np.argsort(-keys, kind="mergesort")]


@compiled
def weigh(own: Counts, parent: Counts, source: Source, any_word: bool) -> tuple[np.ndarray, np.ndarray]:
    """A cluster's candidates, and the EVIDENCE on each. With `any_word`, even one member's words will do."""
    size, members = len(own.points), own.points[:: len(own.points) // MEMBERS_READ + 1].copy()
    least = 1 if any_word else max(min(size, 2), int(size * RARE))
    candidates = shortlist(members, own, parent, source.tokens, source.bounds, least)
    subject, nearness, about = nearest_subject(members, source.dense, source.subject_vectors)
    # Where one word is what holds the members together, a subject only echoes it, as "poker" does "card".
    stem = source.subject_stems[subject] if subject >= 0 else -1
    echoes = own.main_frequency > ENOUGH * size or (stem >= 0 and own.rank[own.frequency[stem]] == 1)
    if subject >= 0 and source.subject_terms[subject] != -2 and not echoes:
        broad = candidates[-1]
        broad.subject, broad.whole, broad.terms[0], broad.terms[1:] = subject, 1, source.subject_terms[subject], -1
    else:
        candidates = candidates[:-1]
    return candidates, _evidence(candidates, own, parent, source, len(members), nearness, about)


@compiled
def _evidence(
    candidates: np.ndarray, own: Counts, parent: Counts, source: Source, read: int, nearness: float, about: float
) -> np.ndarray:
    """Each candidate's EVIDENCE. Sets its grade to NAME or UNUSABLE. `read` members were searched for phrases."""
    size, depth = len(own.points), np.zeros(len(source.dense), np.uint8)  # 2 for a member, 1 for the rest of the parent
    for points in (parent.points, own.points):
        for point in points:
            depth[point] += 1
    evidence, best_coverage, documents = np.zeros(len(candidates), EVIDENCE), 0.0, source.copies[own.points].sum()
    for row, each in enumerate(candidates):
        holding, found = holders(each.terms, source.by_term), evidence[row]
        inside, held, around, count, weight, extended = 0, 0, 0, 0, 0.0, 0
        for document in holding:
            inside, around = inside + int(depth[document] == 2), around + int(depth[document] > 0)
            held += source.copies[document] * (depth[document] == 2)
        while each.terms[count] >= 0:
            count, weight = count + 1, weight + own.weight[each.terms[count]]
        for other in candidates if count else candidates[:0]:
            if other.writers > extended and _extends(other.terms, each.terms):
                extended = other.writers
        coverage = min(inside / size, held / documents)  # of the distinct texts, or of all their copies
        found.coverage, found.precision = min(coverage, ENOUGH), (inside / (around + 0.5)) ** 2
        found.cosine, found.weight = weight / np.sqrt(max(count, 1)) / own.length, weight / max(count, 1) / own.heaviest
        found.whole, found.extended = np.log(max(each.whole, 0.01)), extended / max(read * coverage, extended, 1)
        found.wordy, found.query, found.length, found.intercept = count > 2, each.query, source.length, 1
        nearby = (around - inside) / (len(parent.points) - size + 1)
        is_common = max(nearby, (len(holding) - inside) / (len(depth) - size + 1)) > COMMON * coverage
        each.grade = NAME if each.subject >= 0 or (each.whole >= WHOLE and not is_common) else UNUSABLE
        if each.subject >= 0:  # it is true of the members that are about it, whether they write it or not
            found.coverage, found.precision = min(max(coverage, about), ENOUGH), 1
            found.subject, found.nearness, found.needless = 1, nearness, best_coverage
        best_coverage = max(best_coverage, coverage)
    return evidence


@inner
def _extends(longer: np.ndarray, terms: np.ndarray) -> bool:
    """Whether one candidate says all that another does, and more, as "direct debit" does for "debit"."""
    missing = added = False
    for place in range(len(terms)):
        missing |= terms[place] >= 0 and terms[place] not in longer
        added |= longer[place] >= 0 and longer[place] not in terms
    return added and not missing

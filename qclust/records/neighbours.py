"""Each record's nearest neighbours, in time that grows with the number of records and not with its square.

A record is compared only with those that share its rarest words and grams.
"""

import numpy as np

from qclust.compiled import compiled, inner
from qclust.progress import track
from qclust.records.metric import Pairs, tiles
from qclust.records.sparse import cells, pair_products, taken
from qclust.text.hashing import mix
from qclust.text.vectors import Rows, transposed

POSTINGS = 1_500  # that are read for each record, once for its words and once for its grams
SHORTLIST = 18  # records whose cosine is worked out in full, to choose the nearest among them
NEAREST = 9
# Where a record has very many copies, its nearest all have its own spelling. A few more are drawn at random from
# those that score this share of the record's own score, so that the spellings meet.
DRAWN, DRAWN_SHARE = 3, 0.35
BATCH = 20_000  # records, for each step of the progress bar

Index = tuple[Rows, Rows]  # each point's keys with the rarest first, and each key's points


def nearest_pairs(vectors: Rows, words: Rows, sides: np.ndarray) -> Pairs:
    """Each point with its neighbours by the cosine of `vectors`. Two points with the same side are never paired."""
    everything, indexes, found = np.arange(len(sides)), (_index(words), _index(vectors)), []
    for batch in track(list(tiles(len(sides), BATCH)), "Finding similar records"):
        points = everything[batch]
        listed, drawn = _candidates(indexes, points, sides)
        cosines = pair_products(vectors, points.repeat(SHORTLIST), listed.ravel()).reshape(listed.shape)
        cosines[listed == points[:, None]] = -1
        nearest = np.take_along_axis(listed, np.argsort(-cosines, kind="stable")[:, :NEAREST], axis=1)
        found.append(np.hstack([nearest, drawn]).ravel())
    return Pairs.of(everything.repeat(NEAREST + DRAWN), np.concatenate(found))


def _index(matrix: Rows) -> Index:
    postings = transposed(matrix)
    sizes = np.diff(postings.bounds)
    shared = np.flatnonzero(sizes > 1)
    postings = taken(postings, shared[np.argsort(sizes[shared], kind="stable")])
    return transposed(postings), postings


@compiled
def _candidates(indexes: tuple[Index, Index], points: np.ndarray, sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the SHORTLIST others that score highest, and those drawn. It fills any places left itself."""
    listed, drawn = np.empty((len(points), SHORTLIST), np.int64), np.empty((len(points), DRAWN), np.int64)
    scores, met = np.zeros(len(sides), np.float32), np.empty(2 * POSTINGS + 1, np.uint32)
    best, lots = np.empty(SHORTLIST, np.float32), np.empty(DRAWN, np.int64)
    for row, point in enumerate(points):
        count = _scan(indexes[1], point, scores, met, _scan(indexes[0], point, scores, met, 0))
        listed[row], drawn[row], best[:], lots[:], floor = point, point, 0, 0, DRAWN_SHARE * scores[point]
        for other in met[:count]:
            score, scores[other], place = scores[other], 0, SHORTLIST - 1
            if score > floor and sides[other] != sides[point] and mix(point, other) > lots[other % DRAWN]:
                drawn[row, other % DRAWN], lots[other % DRAWN] = other, mix(point, other)
            if score > best[place] and sides[other] != sides[point]:
                while place > 0 and score > best[place - 1]:  # an insertion sort
                    listed[row, place], best[place], place = listed[row, place - 1], best[place - 1], place - 1
                listed[row, place], best[place] = other, score
    return listed, drawn


@inner
def _scan(index: Index, point: int, scores: np.ndarray, met: np.ndarray, count: int) -> int:
    """Add to the scores of those who share the point's rarest keys. Returns how many points `met` then lists."""
    (keys, postings), room = index, POSTINGS
    for cell in cells(keys, point):
        start, end = postings.bounds[keys.columns[cell]], postings.bounds[keys.columns[cell] + 1]
        if end - start > room:  # points are numbered by their content, so those nearby are the likeliest
            own = start + np.searchsorted(postings.columns[start:end], point)
            start = min(max(start, own - room // 2), end - room)
            end = start + room
        for posting in range(np.uint64(start), np.uint64(end)):
            met[count] = other = postings.columns[posting]
            count += scores[other] == 0
            scores[other] += keys.values[cell] * postings.values[posting]
        room -= end - start
        if room == 0:
            break
    return count

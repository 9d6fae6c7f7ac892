"""Learning folders from a few filed documents and a sample of unfiled ones.

1. Ridge regression on the filings scores every document for every folder.
2. The scores spread among near neighbours. Neighbourhoods that stay weak lie outside all the folders.
3. Ridge regression on the whole sample, so labelled, gives one linear model. Classifying needs no neighbours.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse import csr_array
from scipy.special import expit, softmax

SMALLEST_SAMPLE = 50  # unfiled documents; fewer have no neighbourhoods to speak of
FEW = 20  # documents, from which half as much is known as from many

NEIGHBOURS = 10
NEAR, FAR = (0.6, 3), (0.9, 6)  # the share of a score that the neighbours give, and in how many steps
DOUBT, EDGE = 0.22, 0.05  # how softly a document is given its folder, and is put inside or outside
SECOND_CHOICES = 0.2  # what they add to being inside: a document between two folders is not outside both

# Bars, as shares of a member's score. Where there are two, the second is added in so far as examples are few.
NEIGHBOURHOOD_BAR = 0.62
DOCUMENT_BAR = 0.21, 0.6
OUTSIDE = 0.2  # the score of "no folder", before what the sample adds
OUTSIDE_WITHOUT_SAMPLE = 0.2, 0.7

OVERFIT = 0.7  # a new member's score against that of one that was learned from
USUAL_COHESION = 0.09  # the cosine of two documents in one folder
LEAST_COHESION = 0.025, 0.075


def background(filed: np.ndarray) -> float:
    """From 0 to 1, how well the documents show what all texts have in common. One folder's can't."""
    others = len(filed) - filed.sum(axis=0).max()
    return float(others / (others + FEW))


def learn(products: np.ndarray, filed: np.ndarray) -> tuple[np.ndarray, float]:
    """Linear models for the folders and, in a last column, for "no folder". A typical member scores about 1.

    `products` is (documents, documents). `filed` is (documents, folders), with a 1 for each filing, filed rows first.
    Returns each model as a weighted sum of the documents, (documents, folders + 1), and the last one's offset.
    """
    count, blindness = int(filed.sum()), 1 - background(filed)
    seed = _ridge(products[:count, :count], filed[:count])
    expected = _expected_score(products[:count, :count], filed[:count], _bar(LEAST_COHESION, blindness))
    if len(filed) - count < SMALLEST_SAMPLE:
        return np.pad(seed / expected, [(0, len(filed) - count), (0, 1)]), _bar(OUTSIDE_WITHOUT_SAMPLE, blindness**0.5)

    targets = _label_sample(_neighbours(products), products[:, :count] @ seed, expected, count)
    targets[:count] = filed[:count]
    outside = 1 - targets.sum(axis=1)
    amounts = _ridge(products, np.column_stack([targets, outside - outside.mean()]))
    amounts[:, :-1] /= OVERFIT * _evened(_level(targets - amounts[:, :-1], 1))
    return amounts, OUTSIDE + float(outside.mean())


def _label_sample(graph: csr_array, own: np.ndarray, expected: np.ndarray, filings: int) -> np.ndarray:
    """(documents, folders) chances, from each one's scores and its neighbours'. What a row lacks of 1 is outside."""
    scores = _spread(graph, own, *NEAR)
    fit = (1 - SECOND_CHOICES) * scores.max(axis=1) + SECOND_CHOICES * scores.clip(0).sum(axis=1)
    neighbourhood = _spread(graph, fit, *FAR)
    # The first test is relative to the sample. The second is for when the sample holds no member at all.
    inside = expit((neighbourhood / _level(neighbourhood[filings:], 2) - NEIGHBOURHOOD_BAR) / EDGE)
    inside *= expit(((scores / expected).max(axis=1) - _bar(DOCUMENT_BAR, (FEW / (FEW + filings)) ** 2)) / EDGE)
    return softmax(scores / _evened(_level(scores[filings:], 1)) / DOUBT, axis=1) * inside[:, None]


def _bar(parts: tuple[float, float], ignorance: float) -> float:
    return parts[0] + parts[1] * ignorance


def _ridge(products: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The dual solution, with a penalty of 1. The fitted values are `targets` minus it."""
    penalised = products.copy()
    penalised.flat[:: len(products) + 1] += 1
    return cho_solve(cho_factor(penalised.T, overwrite_a=True, check_finite=False), targets.astype(np.float32))


def _expected_score(products: np.ndarray, filed: np.ndarray, least_cohesion: float) -> np.ndarray:
    """What ridge regression would give a new member of each folder, if all its members were equally alike."""
    sizes = filed.sum(axis=0)
    among = ((products @ filed) * filed).sum(axis=0) - products.diagonal() @ filed
    cohesion = np.maximum((among / sizes + USUAL_COHESION) / sizes, least_cohesion)
    return _evened(sizes * cohesion / (2 + (sizes - 1) * cohesion))


def _neighbours(products: np.ndarray) -> csr_array:
    """Rows that sum to 1: each document's nearest, and those to which it is one of the nearest."""
    blocks = np.array_split(products, len(products) // 500 + 1)
    nearest = np.vstack([block.argpartition(-NEIGHBOURS - 1)[:, -NEIGHBOURS - 1 :].copy() for block in blocks]).ravel()
    rows = np.arange(len(products)).repeat(NEIGHBOURS + 1)
    graph = csr_array((products[rows, nearest].clip(0) * (rows != nearest), (rows, nearest)), products.shape)
    graph = graph + graph.T
    return csr_array(graph / np.maximum(graph.sum(axis=1), 1e-9)[:, None])


def _spread(graph: csr_array, own: np.ndarray, share: float, steps: int) -> np.ndarray:
    spread = own
    for _ in range(steps):
        spread = (1 - share) * own + share * (graph @ spread)
    return spread


def _level(scores: np.ndarray, power: int) -> np.ndarray:
    """A member's typical score in each column, whether members are few or many: the mean weighted by the scores."""
    positive = scores.clip(1e-6)
    return (positive ** (power + 1)).sum(axis=0) / (positive**power).sum(axis=0)


def _evened(levels: np.ndarray) -> np.ndarray:
    """Halfway to their mean. A loose folder should get its share of documents, but its level is a noisy figure."""
    return np.sqrt(levels * levels.mean())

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
FEW = 20  # documents outside the largest folder, at which what texts have in common is half known

NEIGHBOURS = 10
NEAR, FAR = (0.6, 3), (0.9, 6)  # the share of a score that the neighbours give, and in how many steps
DOUBT = 0.22  # the softmax's temperature

# A document is inside the folders when both its neighbourhood and it score well, each as a share of a member's score.
NEIGHBOURHOOD_INSIDE, ITSELF_INSIDE, EDGE = 0.62, 0.17, 0.05
OUTSIDE = 0.2  # the score of "no folder", before what the sample adds
OUTSIDE_UNSAMPLED, OUTSIDE_UNINFORMED = 0.2, 0.7  # the same with no sample, and what having few filings adds
LEAST_COHESION, USUAL_COHESION = 0.025, 0.08
BLIND=.04
PW=.5
IF=0.5
IFEW=20
OVERFIT = 0.7  # a new member's score against one that was learned from
SUMW = 0.2
NW = 1.0


def background(filed: np.ndarray) -> float:
    """From 0 to 1, how well the documents show what texts have in common. One folder's can't."""
    others = len(filed) - filed.sum(axis=0).max()
    return float(others / (others + FEW))


def learn(products: np.ndarray, filed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Linear models for the folders and, in a last column, for "no folder". A typical member scores about 1.

    `products` is (documents, documents), and `filed` is (documents, folders) with a 1 for each filing, filed rows first.
    Each model is a weighted sum of the documents, (documents, folders + 1), and an offset, (folders + 1,).
    """
    count = int(filed.sum())
    seed = _ridge(products[:count, :count], filed[:count])
    expected = _expected_score(products[:count, :count], filed[:count], 1 - background(filed))
    amounts, offsets = np.zeros((len(filed), filed.shape[1] + 1), np.float32), np.zeros(filed.shape[1] + 1)
    if len(filed) - count < SMALLEST_SAMPLE:
        amounts[:count, :-1] = seed / expected
        offsets[-1] = OUTSIDE_UNSAMPLED + OUTSIDE_UNINFORMED * (1 - background(filed)) ** PW
        return amounts, offsets

    graph = _neighbours(products)
    scores = _spread(graph, products[:, :count] @ seed, *NEAR)
    neighbourhood = _spread(graph, (1 - SUMW) * scores.max(axis=1) + SUMW * scores.clip(0).sum(axis=1), *FAR)
    inside = expit((neighbourhood / _level(neighbourhood[count:], 2) - NEIGHBOURHOOD_INSIDE) / EDGE)
    inside *= expit(((scores / expected).max(axis=1) - ITSELF_INSIDE - IF * IFEW / (IFEW + count)) / EDGE)
    targets = softmax(scores / _evened(_level(scores[count:], 1)) / DOUBT, axis=1) * inside[:, None]
    targets[:count] = filed[:count]

    outside = 1 - targets.sum(axis=1)
    amounts[:] = _ridge(products, np.column_stack([targets, outside - outside.mean()]))
    amounts[:, :-1] /= OVERFIT * _evened(_level(targets - amounts[:, :-1], 1))
    amounts[:, -1] *= NW
    offsets[-1] = OUTSIDE + NW * outside.mean()
    return amounts, offsets


def _ridge(products: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The dual solution, with a penalty of 1. The fitted values are `targets` minus it."""
    penalised = products.copy()
    penalised.flat[:: len(products) + 1] += 1
    return cho_solve(cho_factor(penalised.T, overwrite_a=True, check_finite=False), targets.astype(np.float32))


def _expected_score(products: np.ndarray, filed: np.ndarray, blindness: float) -> np.ndarray:
    """What ridge regression would give a new member of each folder, if all its members were equally alike."""
    sizes = filed.sum(axis=0)
    among = ((products @ filed) * filed).sum(axis=0) - products.diagonal() @ filed
    cohesion = np.maximum((among / sizes + USUAL_COHESION) / sizes, LEAST_COHESION + BLIND * blindness)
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

"""Learning folders from a few filed documents and a sample of unfiled ones.

1. Ridge regression on the filings scores every document for every folder.
2. Label propagation spreads the scores among near neighbours. Neighbourhoods that stay weak lie outside all folders.
3. Ridge regression on the whole sample, so labelled, gives one linear model. Classifying then needs no neighbours.

scikit-learn is imported where it is used, since it takes most of a second and classifying can do without it.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

SMALLEST_SAMPLE = 50  # unfiled documents; fewer have no neighbourhoods to speak of
FEW = 20  # n documents are trusted by n / (n + FEW)

# Label propagation: in each step, this share of a score comes from the neighbours.
NEIGHBOURS = 10
NEAR_SHARE, NEAR_STEPS = 0.6, 3  # to tell which folder a document is in
FAR_SHARE, FAR_STEPS = 0.9, 6  # to tell whether it is in any
FOLDER_TEMPERATURE, INSIDE_TEMPERATURE = 0.22, 0.05  # how softly those two questions are answered
SECOND_CHOICES = 0.2  # the weight of the other folders' scores, since a document between two is not outside both

# Thresholds, as shares of a typical member's score. Each margin is added in full for a profile that has almost no
# examples, and shrinks to nothing as they grow.
NEIGHBOURHOOD_THRESHOLD = 0.62
DOCUMENT_THRESHOLD, DOCUMENT_MARGIN = 0.21, 0.6
OUTSIDE_SCORE, OUTSIDE_MARGIN = 0.2, 0.67  # the score of "no folder", which a folder must beat

OVERFIT = 0.7  # a new member's score, as a share of that of one which was learned from
USUAL_COHESION = 0.09  # the cosine of two documents in one folder
LEAST_COHESION, COHESION_MARGIN = 0.025, 0.075


def variety(filed: np.ndarray) -> float:
    """From 0 to 1, how well the documents show what all texts have in common. Those of a single folder can't."""
    others = len(filed) - filed.sum(axis=0).max()
    return float(others / (others + FEW))


def learn(products: np.ndarray, filed: np.ndarray) -> tuple[np.ndarray, float]:
    """Linear models for the folders and, in a last column, for "no folder". A typical member scores about 1.

    `products` is (documents, documents). `filed` is (documents, folders), with a 1 for each filing, filed rows first.
    Returns the models' dual coefficients, (documents, folders + 1), and the last model's offset.
    """
    count, doubt = int(filed.sum()), 1 - variety(filed)
    first = _ridge(products[:count, :count], filed[:count])
    expected = _expected_score(products[:count, :count], filed[:count], LEAST_COHESION + COHESION_MARGIN * doubt)
    if len(filed) - count < SMALLEST_SAMPLE:
        return np.pad(first / expected, [(0, len(filed) - count), (0, 1)]), OUTSIDE_SCORE + OUTSIDE_MARGIN * doubt**0.5

    targets = _label_sample(_neighbour_graph(products), products[:, :count] @ first, expected, count)
    targets[:count] = filed[:count]
    outside = 1 - targets.sum(axis=1)
    coefficients = _ridge(products, np.column_stack([targets, outside - outside.mean()]))
    fitted = targets - coefficients[:, :-1]  # ridge regression: fitted = targets - alpha * dual, and alpha is 1
    coefficients[:, :-1] /= OVERFIT * _shrunk(_typical(fitted, 1))
    return coefficients, OUTSIDE_SCORE + float(outside.mean())


def _label_sample(graph: csr_array, own: np.ndarray, expected: np.ndarray, filings: int) -> np.ndarray:
    """(documents, folders) probabilities. What a row lacks of 1 is that of being in no folder."""
    scores = _propagate(graph, own, NEAR_SHARE, NEAR_STEPS)
    fit = (1 - SECOND_CHOICES) * scores.max(axis=1) + SECOND_CHOICES * scores.clip(0).sum(axis=1)
    neighbourhood = _propagate(graph, fit, FAR_SHARE, FAR_STEPS)
    # The first test is relative to the sample. The second is for a sample that holds no member at all.
    relative = neighbourhood / _typical(neighbourhood[filings:], 2) - NEIGHBOURHOOD_THRESHOLD
    absolute = (scores / expected).max(axis=1) - DOCUMENT_THRESHOLD - DOCUMENT_MARGIN * (FEW / (FEW + filings)) ** 2
    inside = expit(relative / INSIDE_TEMPERATURE) * expit(absolute / INSIDE_TEMPERATURE)
    return softmax(scores / _shrunk(_typical(scores[filings:], 1)) / FOLDER_TEMPERATURE, axis=1) * inside[:, None]


def _ridge(products: np.ndarray, targets: np.ndarray) -> np.ndarray:
    from sklearn.kernel_ridge import KernelRidge

    return KernelRidge(alpha=1, kernel="precomputed").fit(products, targets.astype(np.float32)).dual_coef_


def _neighbour_graph(products: np.ndarray) -> csr_array:
    """Rows that sum to 1: each document's nearest, and those to which it is one of the nearest."""
    from sklearn.neighbors import kneighbors_graph

    nearest = kneighbors_graph(products.max() - products, NEIGHBOURS, metric="precomputed")
    graph = csr_array(nearest.multiply(products).maximum(0), dtype=np.float32)
    graph = graph + graph.T
    return csr_array(graph / np.maximum(graph.sum(axis=1), 1e-9)[:, None])


def _propagate(graph: csr_array, own: np.ndarray, share: float, steps: int) -> np.ndarray:
    scores = own
    for _ in range(steps):
        scores = (1 - share) * own + share * (graph @ scores)
    return scores


def _expected_score(products: np.ndarray, filed: np.ndarray, least_cohesion: float) -> np.ndarray:
    """What ridge regression would give a new member of each folder, if all its members were equally alike."""
    sizes = filed.sum(axis=0)
    among = ((products @ filed) * filed).sum(axis=0) - products.diagonal() @ filed
    cohesion = np.maximum((among / sizes + USUAL_COHESION) / sizes, least_cohesion)
    return _shrunk(sizes * cohesion / (2 + (sizes - 1) * cohesion))


def _typical(scores: np.ndarray, power: int) -> np.ndarray:
    """A member's typical score in each column. Weighting each score by itself keeps the many strangers out of it."""
    positive = scores.clip(1e-6)
    return (positive ** (power + 1)).sum(axis=0) / (positive**power).sum(axis=0)


def _shrunk(scores: np.ndarray) -> np.ndarray:
    """The folders' typical scores, moved halfway to their mean, since each is estimated from few documents."""
    return np.sqrt(scores * scores.mean())

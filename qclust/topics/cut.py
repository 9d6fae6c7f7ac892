"""Where to cut the dendrogram of topics, and who belongs to the clusters that this gives."""

import math

import numpy as np

from qclust.compiled import compiled
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import MIN_CLUSTER_SIZE, Rule, given_cut, largest
from qclust.options import Options
from qclust.topics.features import Features, multiply, transposed
from qclust.topics.linking import Linked

MAX_CLUSTERS = 20  # at each level, unless `max_clusters` or `threshold` is given
GRANULARITY = 1.0  # the σ rule's p below the top level

# The top level is cut at a cosine that is a linear function of three signs of how alike this list's documents are.
BASE, PER_MERGE, PER_MEAN, PER_LENGTH = 0.122, 0.235, 0.22, 0.07
TYPICAL_TERMS = 16  # distinct terms in a web snippet
NEAR_MISS = 1.1  # a point joins a cluster only if its cosine with the centre is over this times the cut's


def topic_rule(options: Options) -> Rule:
    """A second level is always cut, since its groups may take the place of a parent that has no name."""
    return Rule(
        max_depth=max(options.max_depth, 2),
        max_clusters=options.max_clusters or (MAX_CLUSTERS if options.threshold is None else None),
        min_size=options.min_cluster_size or MIN_CLUSTER_SIZE,
        granularity=GRANULARITY if options.granularity is None else options.granularity,
        levels_must_help=True,
    )


def top_level(linked: Linked, features: Features, copies: np.ndarray, options: Options) -> list[Dendrogram]:
    """The parts of the dendrogram that are the top-level clusters."""
    if not len(root := linked.root):
        return []
    if (given := given_cut(root, options)) is not None:
        return given
    terms_each = TYPICAL_TERMS if options.vector_field else features.words_each
    level = _natural_level(linked, terms_each)
    parts = largest(root.cut(1 - level, 2), copies, topic_rule(options)._replace(min_size=2))
    home = _nearest_centres(linked, features, [part.points for part in parts], NEAR_MISS * level)[root.points]
    # A text whose copies are over a third of its cluster becomes one of its own, since the label might not fit it.
    own = copies[root.points]
    home[(own > 1) & (3 * own > np.bincount(home + 1, own)[home + 1])] = -1
    clusters = [(home == number).nonzero()[0] for number in range(len(parts))]
    repeated_strays = ((home < 0) & (own > 1)).nonzero()[0][:, None]
    return [root.select(positions) for positions in [*clusters, *repeated_strays] if len(positions)]


def _natural_level(linked: Linked, terms_each: float) -> float:
    """The cosine down to which merges still join documents on one topic.

    No fixed value serves: a narrow collection is alike throughout, and titles share fewer words than articles do.
    """
    heights = linked.heights
    loose_merge = 1 - np.sort(heights)[len(heights) * 3 // 4] if len(heights) else 0
    length = math.log(max(terms_each, 1) / TYPICAL_TERMS)
    level = BASE + PER_MERGE * loose_merge + PER_MEAN * linked.mean_cosine + PER_LENGTH * length
    # A short list gets a higher floor, since there blending pulls even an unrelated text towards some cluster.
    return max(level, 0.04 + 3 / (max(len(heights), 5) + 5))


def _nearest_centres(linked: Linked, features: Features, clusters: list[np.ndarray], least: float) -> np.ndarray:
    """For each point, the number of the cluster whose centre is nearest, or -1 if no cosine is above `least`."""
    inside = np.zeros((len(features.dense), len(clusters)), np.float32)
    for number, points in enumerate(clusters):
        inside[points, number] = 1
    return _nearest(
        multiply(linked.blend, features.products(multiply(transposed(linked.blend), inside))), inside, least
    )


@compiled
def _nearest(sums: np.ndarray, inside: np.ndarray, least: float) -> np.ndarray:
    """`sums` holds each point's summed cosines with each cluster's members."""
    sizes, squares, homes = np.zeros(inside.shape[1]), np.full(inside.shape[1], 1e-12), np.full(len(inside), -1)
    for point in range(len(inside)):
        for cluster in range(len(sizes)):
            sizes[cluster] += inside[point, cluster]
            squares[cluster] += inside[point, cluster] * sums[point, cluster]
    lengths = np.sqrt(squares)  # of the clusters' summed vectors
    for point in range(len(inside)):
        best = least
        for cluster, size in enumerate(sizes):
            own = inside[point, cluster]  # a point is left out of its own cluster's centre, or none would ever move
            cosine = (sums[point, cluster] - own) * size / (size - own) / lengths[cluster]
            if cosine > best:
                homes[point], best = cluster, cosine
    return homes

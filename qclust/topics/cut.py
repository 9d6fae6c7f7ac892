"""Where to cut the dendrogram of topics, and who belongs to the clusters that this gives."""

import math

import numpy as np

from qclust.compiled import compiled
from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import MIN_CLUSTER_SIZE, Group, Rule, extract, largest, sigma_cut
from qclust.options import Options
from qclust.text.vectors import TYPICAL_WORDS, transposed
from qclust.topics.features import Features, multiply
from qclust.topics.linking import Linked
from qclust.topics.partition import partition

MAX_CLUSTERS = 20  # at each level, unless an option says how many or where to cut
GRANULARITY = 1.0  # the σ rule's p below the top level

# The top level is cut at a cosine that is a linear function of three signs of how alike this list's documents are.
BASE, PER_MERGE, PER_MEAN, PER_LENGTH = 0.122, 0.235, 0.22, 0.07
# Sentence embeddings have a function of their own, in which the mean cosine plays no part.
ENCODED_BASE, ENCODED_PER_MERGE, ENCODED_PER_LENGTH = 0.08, 0.35, 0.04
NEAR_MISS = 1.1  # a point joins a cluster only if its cosine with the centre is over this times the cut's
SEED_SHARE = 0.002  # of the points; a smaller part of a σ cut is no cluster, and its points join others
LARGE, PER_SUBTOPIC = 100, 9  # a cluster of n ≥ LARGE points is divided into √(n / PER_SUBTOPIC) subtopics


def topic_rule(options: Options) -> Rule:
    """A second level is always cut, since its groups may take the place of a parent that has no name."""
    return Rule(
        max_depth=max(options.max_depth, 2),
        max_clusters=options.max_clusters or (None if options.cuts_top_level() else MAX_CLUSTERS),
        min_size=options.min_cluster_size or MIN_CLUSTER_SIZE,
        granularity=GRANULARITY if options.granularity is None else options.granularity,
        levels_must_help=True,
    )


def top_level(linked: Linked, features: Features, copies: np.ndarray, options: Options) -> list[Dendrogram]:
    """The parts of the dendrogram that are the top-level clusters."""
    if not len(root := linked.root):
        return []
    if options.clusters:
        return _given_number(options.clusters, linked, features, copies)
    if options.threshold is not None:
        return root.cut(options.threshold)
    level = _natural_level(linked, features)
    if options.granularity is None:
        parts = root.cut(1 - level, 2)
    else:
        parts = [part for part in sigma_cut(root, options.granularity) if len(part) > max(len(root) * SEED_SHARE, 1)]
    parts = largest(parts, copies, topic_rule(options)._replace(min_size=2))
    home = _nearest_centres(linked, features, [part.points for part in parts], NEAR_MISS * level)
    if options.granularity is not None:  # the cut that was asked for stands, and only its strays find a home
        for number, part in enumerate(parts):
            home[part.points] = number
    home = home[root.points]
    # A text whose copies are over a third of its cluster becomes one of its own, since the label might not fit it.
    own = copies[root.points]
    home[(own > 1) & (3 * own > np.bincount(home + 1, own)[home + 1])] = -1
    clusters = [(home == number).nonzero()[0] for number in range(len(parts))]
    repeated_strays = ((home < 0) & (own > 1)).nonzero()[0][:, None]
    return [root.select(positions) for positions in [*clusters, *repeated_strays] if len(positions)]


def _given_number(count: int, linked: Linked, features: Features, copies: np.ndarray) -> list[Dendrogram]:
    """Copies count once in a partition. So a text that has half a cluster's worth of them is a cluster by itself."""
    own = copies[linked.root.points]
    repeated = np.argsort(-own, kind="stable")[: min(count, len(own)) - 1]
    repeated = repeated[own[repeated] > max(own.sum() / count / 2, 2)]
    rest = linked.root.select(np.setdiff1d(np.arange(len(own)), repeated))
    return [*map(linked.root.select, repeated[:, None]), *partition(rest, count - len(repeated), linked, features)]


def with_subtopics(
    parts: list[Dendrogram], linked: Linked, features: Features, copies: np.ndarray, rule: Rule, options: Options
) -> list[Group]:
    """The top-level clusters with their descendants.

    In a large cluster the σ rule mostly peels off the odd documents. So that is divided evenly instead.
    """
    groups = []
    keeps_all = options.clusters and not options.min_cluster_size  # so that there are as many as were asked for
    for part in largest(parts, copies, rule._replace(min_size=1) if keeps_all else rule):
        if len(part) < LARGE or options.granularity is not None:
            groups += extract([part], copies, rule) or [Group(part.points)]
        else:
            children = partition(part, round(math.sqrt(len(part) / PER_SUBTOPIC)), linked, features)
            groups.append(Group(part.points, extract(children, copies, rule, depth=2)))
    return groups


def _natural_level(linked: Linked, features: Features) -> float:
    """The cosine down to which merges still join documents on one topic.

    No fixed value serves: a narrow collection is alike throughout, and titles share fewer words than articles do.
    """
    heights = linked.heights
    loose_merge = 1 - np.sort(heights)[len(heights) * 3 // 4] if len(heights) else 0
    length = math.log(max(features.words_each, 1) / TYPICAL_WORDS)
    if features.is_encoded:
        level = ENCODED_BASE + ENCODED_PER_MERGE * loose_merge + ENCODED_PER_LENGTH * length
    else:
        mean = float(linked.cosines.sum()) / max(linked.cosines.size, 1)
        level = BASE + PER_MERGE * loose_merge + PER_MEAN * mean + PER_LENGTH * length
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

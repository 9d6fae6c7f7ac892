"""The dendrogram against SciPy's, and the paper's formulas against plain readings of them."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import extract, sigma_cut
from qclust.options import Options
from qclust.topics.descriptiveness import des


def parts(dendrograms):
    return sorted(sorted(part.points.tolist()) for part in dendrograms)


@pytest.mark.parametrize("method", ["average", "complete", "single"])
def test_cuts_equal_scipys_at_every_height_also_after_selecting_leaves(method):
    distances = pdist(np.random.default_rng(1).integers(0, 6, (30, 3)))
    dendrogram = Dendrogram.link(np.arange(30), distances, method)
    selected = dendrogram.select(np.array([1, 2, 7, 8, 15, 28]))
    for height in dendrogram.heights:
        flat = fcluster(linkage(distances, method), height, "distance")
        expected = [set(np.flatnonzero(flat == number).tolist()) for number in set(flat)]
        assert parts(dendrogram.cut(height)) == sorted(map(sorted, expected))
        kept = [group & set(selected.points.tolist()) for group in expected]
        assert parts(selected.cut(height)) == sorted(sorted(group) for group in kept if group)


def test_attached_leaves_stay_with_their_anchors():
    dendrogram = Dendrogram(np.array([2, 0, 1]), np.array([0.2, 0.9])).attach(np.array([3, 4, 5]), np.array([1, 2, 1]))
    assert parts(dendrogram.cut(0.1)) == [[0], [1, 3, 5], [2, 4]]
    assert parts(dendrogram.cut(0.5)) == [[0, 2, 4], [1, 3, 5]]


def test_the_sigma_rule_skips_the_merges_near_the_top():
    dendrogram = Dendrogram(np.arange(5), np.array([0.1, 0.9, 0.2, 0.8]))  # σ is 0.354
    assert parts(sigma_cut(dendrogram, 0.2)) == [[0, 1], [2, 3, 4]]
    assert parts(sigma_cut(dendrogram, 0.3)) == [[0, 1], [2, 3], [4]]
    assert parts(sigma_cut(Dendrogram(np.arange(3), np.array([0.5, 0.501])), 1)) == [[0, 1, 2]]


def test_descriptiveness_follows_the_papers_equations():
    parents = [0, 0, 0, 1, 1]
    df = np.array([[9, 7, 6], [3, 6, 4], [6, 1, 2], [1, 5, 2], [2, 1, 2]])

    def rank(cluster, term):
        return 1 + sum(df[cluster] > df[cluster, term])

    def spread(cluster, term):
        shares = [df[child, term] / df[cluster, term] for child in range(1, 5) if parents[child] == cluster]
        return -sum(share * math.log2(share) for share in shares) / math.log2(len(shares)) if shares else 1

    expected = [
        math.log(rank(parents[c], t) / rank(c, t)) * (1 - spread(parents[c], t) + spread(c, t)) / 2
        for c in range(5)
        for t in range(3)
    ]
    above = [3 * parents[c] + t for c in range(5) for t in range(3)]
    assert des(np.arange(5).repeat(3), df.ravel(), np.array(above), np.array(parents)) == pytest.approx(expected)


def test_a_part_that_is_nearly_its_parent_gives_way_to_its_own_parts_beside_its_siblings():
    space = SimpleNamespace(copies=np.ones(20, int), max_clusters=None, levels_must_help=True)
    heights = np.array([0.1] * 8 + [0.5] + [0.1] * 8 + [0.9, 0.1])
    options = Options(threshold=1, granularity=0.1)
    (parent,) = extract(space, Dendrogram(np.arange(20), heights), options)
    assert parts(parent.children) == [list(range(9)), list(range(9, 18)), [18, 19]]

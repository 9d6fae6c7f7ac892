"""The dendrogram against SciPy's, and the paper's formulas against plain readings of them."""

import math

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

from qclust.hierarchy.dendrogram import Dendrogram
from qclust.hierarchy.extraction import Group, Rule, extract, sigma_cut
from qclust.labels.descriptiveness import count_terms, descriptiveness
from qclust.text.vectors import Rows


def parts(dendrograms):
    return sorted(sorted(part.points.tolist()) for part in dendrograms)


@pytest.mark.parametrize("method", ["average", "complete", "single"])
def test_cuts_equal_scipys_at_every_height_also_after_selecting_leaves(method):
    distances = pdist(np.random.default_rng(1).integers(0, 6, (30, 3)))
    dendrogram = Dendrogram.link(np.arange(30), squareform(distances), method)
    selected = dendrogram.select(np.array([1, 2, 7, 8, 15, 28]))
    for height in dendrogram.heights:
        flat = fcluster(linkage(distances, method), height, "distance")
        expected = [set(np.flatnonzero(flat == number).tolist()) for number in set(flat)]
        assert parts(dendrogram.cut(height)) == sorted(map(sorted, expected))
        kept = [group & set(selected.points.tolist()) for group in expected]
        assert parts(selected.cut(height)) == sorted(sorted(group) for group in kept if group)


def test_wards_merges_equal_scipys():
    distances = pdist(np.random.default_rng(1).normal(size=(30, 3)))
    dendrogram = Dendrogram.link(np.arange(30), squareform(distances**2), "ward")
    assert np.sqrt(np.sort(dendrogram.heights)) == pytest.approx(linkage(distances, "ward")[:, 2])


def test_attached_leaves_join_their_anchors_at_their_own_heights():
    dendrogram = Dendrogram(np.array([2, 0, 1]), np.array([0.2, 0.9])).attach(
        np.array([1, 2, 3]), np.array([0.1, 0.95, 0])
    )
    assert parts(dendrogram.cut(0)) == [[0], [1], [2], [3, 5], [4]]
    assert parts(dendrogram.cut(0.5)) == [[0, 2], [1, 3, 5], [4]]
    assert parts(dendrogram.cut(0.9)) == [[0, 1, 2, 3, 5], [4]]


def test_the_sigma_rule_skips_the_merges_near_the_top():
    dendrogram = Dendrogram(np.arange(5), np.array([0.1, 0.9, 0.2, 0.8]))  # σ is 0.354
    assert parts(sigma_cut(dendrogram, 0.2)) == [[0, 1], [2, 3, 4]]
    assert parts(sigma_cut(dendrogram, 0.3)) == [[0, 1], [2, 3], [4]]
    assert parts(sigma_cut(Dendrogram(np.arange(3), np.array([0.5, 0.501])), 1)) == [[0, 1, 2]]


def test_descriptiveness_follows_the_papers_equations():
    holds = np.random.default_rng(0).random((30, 8)) < np.linspace(0.3, 0.9, 8)
    matrix = csr_array(holds.astype(np.float32))
    vectors = Rows(matrix.indptr, matrix.indices.astype(np.uint32), matrix.data, 8)
    branch = Group(np.arange(18), [Group(np.arange(7)), Group(np.arange(7, 18))])
    leaf = Group(np.arange(18, 30))
    root = Group(np.arange(30), [branch, leaf])

    def df(group):
        return holds[group.points].sum(axis=0)

    def rank(group, term):
        return 1 + sum(df(group) > df(group)[term])

    def spread(group, term):
        shares = [df(child)[term] / df(group)[term] for child in group.children]
        return -sum(share * math.log2(share) for share in shares if share) / math.log2(len(shares)) if shares else 1

    for own, parent in [(branch, root), (leaf, root), (branch.children[0], branch)]:
        for term in df(own).nonzero()[0].tolist():
            rise = math.log(rank(parent, term) / rank(own, term))
            found = descriptiveness(term, count_terms(own, vectors), count_terms(parent, vectors))
            assert found == pytest.approx(rise * (1 - spread(parent, term) + spread(own, term)) / 2, abs=1e-6)


def test_a_part_that_is_nearly_its_parent_gives_way_to_its_own_parts_beside_its_siblings():
    heights = np.array([0.1] * 8 + [0.5] + [0.1] * 8 + [0.9, 0.1])
    rule = Rule(max_depth=3, max_clusters=None, min_size=2, granularity=0.1, levels_must_help=True)
    (parent,) = extract([Dendrogram(np.arange(20), heights)], np.ones(20, int), rule)
    assert parts(parent.children) == [list(range(9)), list(range(9, 18)), [18, 19]]

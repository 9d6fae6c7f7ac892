import numpy as np
import pytest

import qclust
from qclust.records import linking, metric
from qclust.records.tables import Euclidean


@pytest.fixture
def shrink(monkeypatch):
    """Makes a few hundred points a long list. Returns the sizes of the blocks of distances computed since."""

    def apply():
        cells, between = [], Euclidean.between
        monkeypatch.setattr(linking, "MAX_LINKED", 40)
        monkeypatch.setattr(linking, "BATCH", 16)
        monkeypatch.setattr(linking, "tiles", lambda count, size=37: metric.tiles(count, size))
        monkeypatch.setattr(Euclidean, "between", lambda m, a, b: cells.append(len(a) * len(b)) or between(m, a, b))
        return cells

    return apply


def scatter(count, spread, centres=(0,)):
    rng = np.random.default_rng(0)
    return [{"x": centre + x, "y": y} for centre in centres for x, y in rng.uniform(0, spread, (count, 2)).tolist()]


@pytest.mark.parametrize("linkage", ["average", "complete", "single"])
def test_a_long_list_gives_the_clusters_of_the_full_matrix(shrink, linkage):
    def clusters():
        tree = qclust.cluster(scatter(400, 30), metric="euclidean", linkage=linkage, threshold=1)
        return sorted(sorted(cluster.members) for cluster in tree.clusters)

    expected, cells = clusters(), shrink()
    assert clusters() == expected
    assert len(expected) > 50
    assert max(cells) <= 40**2


def test_huge_components_are_linked_without_their_matrices(shrink):
    cells = shrink()
    tree = qclust.cluster(scatter(300, 1, centres=(0, 10)), metric="euclidean", threshold=2, max_depth=1)
    assert sorted(sorted(cluster.members) for cluster in tree.clusters) == [list(range(300)), list(range(300, 600))]
    assert max(cells) <= 40**2


def test_a_chain_of_neighbours_does_not_become_one_cluster(shrink):
    shrink()
    docs = [{"x": 10 * pair + offset} for pair in range(100) for offset in (0.5, 1.5)]
    tree = qclust.cluster(docs, metric="euclidean", linkage="complete", threshold=9.5)
    assert sorted(sorted(cluster.members) for cluster in tree.clusters) == [[n, n + 1] for n in range(0, 200, 2)]


def test_a_threshold_is_learned_from_a_long_list(shrink):
    shrink()
    docs = [{"x": 10 * pair + offset} for pair in range(100) for offset in (0.5, 1.5)]
    labels = [row // 2 if row < 10 else None for row in range(200)]
    assert 1 <= qclust.learn_threshold(docs, labels, metric="euclidean") < 10

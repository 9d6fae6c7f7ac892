"""Floors for topics on real prose, so that a change which harms them fails. The pages' modules are the truth.

Each floor leaves a margin of about 0.05, since the pages change with the versions of NumPy, SciPy and scikit-learn.
"""

import random
from statistics import mean

import pytest
from sklearn.metrics import adjusted_rand_score

import qclust
from qclust_index.demo import corpus

MODULES = (
    "numpy.polynomial.chebyshev numpy.strings scipy.integrate scipy.interpolate scipy.linalg scipy.ndimage "
    "scipy.optimize scipy.signal scipy.spatial.distance scipy.special scipy.stats sklearn.cluster sklearn.datasets "
    "sklearn.linear_model sklearn.metrics sklearn.model_selection"
)


@pytest.fixture(scope="module")
def lists():
    """Twenty mixes of five modules each."""
    rng, pages = random.Random(0), sorted(corpus.docs().items())
    by_module = [[page for _, page in pages if page["module"] == module] for module in MODULES.split()]
    return [
        [page for found in rng.sample(by_module, 5) for page in rng.sample(found, min(len(found), 30))]
        for _ in range(20)
    ]


def cluster(pages):
    return qclust.cluster(pages, fields=["title", "text"])


def homes(tree, count):
    """Each row's top-level label. One in `other` is alone."""
    placed = {row: found.label for found in tree.clusters for row in found.members}
    return [placed.get(row, str(row)) for row in range(count)]


def test_topics_agree_with_the_modules_and_cover_most_pages_under_true_labels(lists):
    trees = list(map(cluster, lists))
    agreement = [
        adjusted_rand_score([page["module"] for page in pages], homes(tree, len(pages)))
        for pages, tree in zip(lists, trees, strict=True)
    ]
    assert mean(agreement) > 0.70
    assert sum(len(tree.other) for tree in trees) < 0.06 * sum(map(len, lists))
    assert mean(found.label_coverage for tree in trees for found in tree.walk()) > 0.73


def test_a_tree_mostly_stays_when_a_twentieth_of_the_hits_go(lists):
    same_groups, same_labels = [], []
    for pages in lists:
        kept = [row for row in range(len(pages)) if row % 20]
        whole = homes(cluster(pages), len(pages))
        before, after = [whole[row] for row in kept], homes(cluster([pages[row] for row in kept]), len(kept))
        same_groups.append(adjusted_rand_score(before, after))
        same_labels.append(mean(old == new for old, new in zip(before, after, strict=True)))
    assert mean(same_groups) > 0.87
    assert mean(same_labels) > 0.70

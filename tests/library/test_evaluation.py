import pytest

from qclust import Cluster, Tree
from qclust.evaluation import browsing_cost, categorize, f_measure, flat_list

DOCS = [{"by": "Ann Lee"}] * 4 + [{"by": "Bo Wu"}] * 2 + [{}]
LOG = [{"by": "LEE"}] * 5 + [{"by": "wu"}, {"title": "tides"}, {"year": "1998"}]


def test_f_measure_counts_a_loose_row_as_a_cluster_and_skips_unlabelled_ones():
    tree = categorize(DOCS, "by")
    assert f_measure(tree, "aaaabbc") == 1
    assert f_measure(tree, [*"aaab", None, "b", "b"]) == pytest.approx((3 * 6 / 7 + 3 * 2 / 4) / 6)


def test_the_flat_list_costs_its_length():
    assert browsing_cost(flat_list(DOCS), LOG, "by") == 7


def test_browsing_cost_is_the_formula():
    reads_rows, lee, wu = 3 / 10, 6 / 8, 2 / 8
    expected = reads_rows * 7 + (1 - reads_rows) * (0.25 * 2 + lee * 4 + wu * 2 + 1)
    assert browsing_cost(categorize(DOCS, "by"), LOG, "by") == pytest.approx(expected)


def test_browsing_cost_recurses_and_an_empty_log_gives_even_odds():
    inner = categorize(DOCS[:6], "by").clusters
    top = Cluster(label="All", terms=[], members=list(range(6)), likeness=[1.0] * 6, children=inner)
    below = 0.5 * 6 + 0.5 * (0.5 + 0.5 * 4 + 0.5 * 2)
    assert browsing_cost(Tree(clusters=[top], other=[], fields=[]), []) == 0.5 * 6 + 0.5 * (0.25 + 0.5 * below)

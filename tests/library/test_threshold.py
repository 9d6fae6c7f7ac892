import pytest

import qclust
from qclust.evaluation import f_measure
from qclust.threshold import rows_to_label, threshold_curve
from support.frames import NA

# Pairs 1 apart, in families of two pairs 10 apart, 50 from the next family.
DOCS = [{"x": 50 * family + offset} for family in range(6) for offset in (0, 1, 10, 11)]
PAIRS, FAMILIES = [row // 2 for row in range(24)], [row // 4 for row in range(24)]


@pytest.mark.parametrize("labels", [PAIRS, FAMILIES])
def test_a_few_labels_set_the_grain_for_the_rest(labels):
    threshold = qclust.learn_threshold(DOCS, labels[:8] + [None] * 16, metric="euclidean")
    assert type(threshold) is float
    assert f_measure(qclust.cluster(DOCS, metric="euclidean", threshold=threshold), labels) == 1


@pytest.mark.parametrize("metric", ["cosine", "qgram", "levenshtein", "hamming"])
def test_the_curve_is_what_clustering_gives(metric):
    docs = [
        {"title": f"{a} {b}", "text": a} for a in ("river delta", "rocket engine") for b in ("map", "study", "film")
    ]
    labels = [doc["text"] for doc in docs]
    curve = threshold_curve(docs, labels, metric=metric)
    for threshold, score in list(zip(curve.thresholds.tolist(), curve.scores, strict=True))[::5]:
        assert f_measure(qclust.cluster(docs, metric=metric, threshold=threshold), labels) == pytest.approx(score)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([1, 1], "2 labels for 24"), ([None] * 24, "No document has a label"), (range(24), "No two documents share")],
)
def test_labels_that_teach_nothing_are_refused(labels, message):
    with pytest.raises(qclust.InputError, match=message):
        qclust.learn_threshold(DOCS, labels, metric="euclidean")


@pytest.mark.parametrize("metric", ["cosine", "qgram"])
def test_blank_documents_teach_nothing(metric):
    assert rows_to_label(["", ""], 10, metric=metric) == []
    with pytest.raises(qclust.InputError, match="blank ones aside"):
        qclust.learn_threshold(["", ""], [1, 1], metric=metric)


def test_the_sample_to_label_finds_rare_duplicates():
    docs = [{"x": None}, *({"x": 100 * n} for n in range(300)), {"x": 701}, {"x": 20_002}]
    rows = rows_to_label(docs, 30, metric="euclidean", linkage="single")
    assert len(rows) == len(set(rows)) == 30
    assert {8, 301, 201, 302} <= set(rows)
    assert abs(rows.index(8) - rows.index(301)) == 1


SHOPS = ["Acme Tools", "Acme Tool", "Borg Bakery", "Olsen Marine"]


def test_a_data_frames_blanks_are_unknown_labels():
    learned = [qclust.learn_threshold(SHOPS, [1, 1, blank, blank], metric="qgram") for blank in (None, NA)]
    assert learned[0] == learned[1]


@pytest.mark.parametrize("labels", [None, dict(enumerate("aabc")), [[1], [1], [2], [3]]])
def test_labels_of_the_wrong_shape_are_refused(labels):
    with pytest.raises(qclust.InputError, match=r"Labels come as a list|A label can't be \[1\]"):
        qclust.learn_threshold(SHOPS, labels, metric="qgram")


def test_a_sample_too_small_for_a_pair_is_refused():
    with pytest.raises(qclust.InputError, match="at least 2"):
        rows_to_label(SHOPS, 0)


def test_hamming_with_fractional_boosts_is_cut_between_whole_numbers():
    rows = [dict(zip("abc", word, strict=True)) for word in ("xxx", "xxy", "pqr", "pqs")]
    assert 0.1 <= qclust.learn_threshold(rows, "AABB", metric="hamming", fields=["a^0.1", "b^0.1", "c^0.1"]) < 0.3

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qclust
from qclust import InputError, Options
from qclust.records.folding import fold, mask_digits
from qclust.records.grouping import read_records


def distances(docs, **options):
    metric = read_records([{"text": doc} if isinstance(doc, str) else doc for doc in docs], Options.parse(options))
    points = metric.points.of_row
    return np.where(points[:, None] == points, 0, metric.between(points, points))


def naive_qgram(a, b):
    def grams(text):
        padded = ["start", "start", *text, "end", "end"]
        return Counter(zip(padded, padded[1:], padded[2:], strict=False))

    return 1 - 2 * (grams(a) & grams(b)).total() / (grams(a).total() + grams(b).total())


@settings(derandomize=True, deadline=None)
@given(st.lists((st.text("ab#$A ", max_size=30) | st.text(max_size=9)).map(str.strip).filter(bool), min_size=1))
def test_plain_qgram_is_the_naive_formula(texts):
    expected = [[naive_qgram(a, b) for b in texts] for a in texts]
    np.testing.assert_allclose(distances(texts, metric="qgram_plain"), expected, atol=1e-12)


def test_plain_qgram_is_right_across_chunks():
    texts = [f"{number * 7919:b}" for number in range(2_100)]
    found = distances(texts, metric="qgram_plain")[5, ::97]
    np.testing.assert_allclose(found, [naive_qgram(texts[5], text) for text in texts[::97]], atol=1e-12)


def test_tuple_and_tupel_share_three_of_seven_grams_and_the_cut_is_inclusive():
    assert distances(["tuple", "tupel"], metric="qgram_plain")[0, 1] == 4 / 7
    assert qclust.cluster(["tuple", "tupel"], metric="qgram_plain", threshold=4 / 7).other == []
    assert qclust.cluster(["tuple", "tupel"], metric="qgram_plain", threshold=0.571).other == [0, 1]


@pytest.mark.parametrize(
    ("metric", "a", "b", "fields", "expected"),
    [
        ("levenshtein", "kitten", "sitting", [], 3 / 7),
        ("jaro_winkler", "MARTHA", "MARHTA", [], 1 - 0.961111),
        ("qgram", "Zoë O'Neil", "ZOE O NEIL", [], 0),
        ("qgram", {"year": 1994.0, "title": "A"}, {"title": "a", "year": "1994"}, [], 0),
        ("qgram", "abc", "xyz", [], 1),
        ("euclidean", {"x": 0, "y": "1"}, {"y": 5, "x": 3.0}, [], 5),
        ("euclidean", {"x": 0, "y": 0}, {"x": 3, "y": 2}, ["x", "y^2"], 5),
        ("euclidean", {"x": "1.000,5"}, {"x": "1 003,5"}, [], 3),
        ("euclidean", {"x": "1,000.5"}, {"x": "999"}, [], 1.5),
        ("euclidean", {"x": 1, "y": "?"}, {"x": 3, "y": 7}, [], 2),
        ("hamming", {"a": "x", "b": "y", "c": "z"}, {"a": "x", "b": "n"}, [], 2),
        ("hamming", {"a": "x", "b": "y"}, {"a": "x", "b": "n"}, ["a", "b^3"], 3),
    ],
)
def test_known_distances(metric, a, b, fields, expected):
    assert distances([a, b], metric=metric, fields=fields)[0, 1] == pytest.approx(expected, abs=1e-6)


def test_a_boost_makes_its_field_count_for_more():
    docs = [{"name": "Ada Lovelace", "city": "London"}, {"name": "Ada Lovelace", "city": "Oxford"}]
    plain, by_name, by_city = (
        distances(docs, metric="qgram", fields=fields)[0, 1]
        for fields in (["name", "city"], ["name^3", "city"], ["name", "city^3"])
    )
    assert by_name < plain < by_city


@pytest.mark.parametrize(
    ("docs", "options", "message"),
    [
        ([{"x": 1}, {"x": "tall"}], {"metric": "euclidean", "fields": ["x"]}, r"\[x\] holds \[tall\]"),
        ([{"x": 2 * n} for n in range(20)] + [{"x": "ca. 7"}], {"metric": "euclidean"}, r"holds \[ca. 7\]"),
        ([{"x": "1,234"}], {"metric": "euclidean"}, "decimal or a thousands comma"),
        ([{"x": "a"}], {"metric": "levenshtein", "fields": ["x^2"]}, "can't have a boost"),
        ([{"x": [1]}], {"metric": "qgram", "vector_field": "x"}, "needs the cosine metric"),
    ],
)
def test_what_a_metric_cannot_read_is_refused(docs, options, message):
    with pytest.raises(InputError, match=message):
        qclust.cluster(docs, **options)


def test_folding_keeps_what_carries_meaning():
    assert fold("Straße, ŁÓDŹ—ＷＨ1000xm4") == ["strasse", "lodz", "wh", "1000", "xm", "4"]
    assert fold("किताब") != fold("कातिब")
    assert mask_digits("blk_-886 from 10.2.5.7:4192 id 0x14ed9f face") == "blk_0 from 0 id 0 face"

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import qclust


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"metrc": "cosine"}, "Unknown option [metrc]. Did you mean [metric]?"),
        ({"max_depth": 11}, "Option [max_depth] can't be 11. Give a whole number from 1 up to 10."),
        ({"linkage": "ward"}, "Option [linkage] can't be 'ward'. Give one of: average, complete, single."),
        ({"mask_digits": "yes"}, "Option [mask_digits] can't be 'yes'. Give true or false."),
        ({"fields": ["title^0"]}, "Option [fields] can't hold [title^0]. A boost is from 0.001 to 100: title^2."),
    ],
)
def test_a_bad_option_is_named_with_its_fix(given, message):
    with pytest.raises(qclust.InputError) as caught:
        qclust.cluster([], **given)
    assert str(caught.value) == message


def test_none_is_the_default_and_one_name_is_a_list():
    assert qclust.Options.parse({"max_depth": None, "fields": "title^2"}) == qclust.Options(fields=("title^2",))


@pytest.mark.parametrize("docs", ["one string", {"title": "one object"}, [3], None])
def test_documents_of_the_wrong_shape_are_refused(docs):
    with pytest.raises(qclust.InputError, match="string"):
        qclust.cluster(docs)


def test_the_manual_lists_every_option_as_it_is_declared():
    manual = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8").replace("`", "")
    for name, schema in qclust.Options.schema().items():
        default = "" if schema["default"] in (None, [], (), "") else str(schema["default"]).lower()
        assert f"| {name} | {default} | {schema['description']}" in manual


def test_numpys_values_are_options_and_its_rows_documents():
    table = np.array([[0, 0], [0, 1], [9, 9], [9, 8]])
    tree = qclust.cluster(table, metric="euclidean", threshold=np.float64(2), max_depth=np.int64(1))
    assert sorted(sorted(found.members) for found in tree.clusters) == [[0, 1], [2, 3]]


def test_a_data_frame_is_read_by_its_rows_and_nan_is_a_blank():
    rows = [{"text": "red sports cars"}, {"text": "fast red sports cars"}, {"text": float("nan")}]
    frame = SimpleNamespace(columns=["text"], to_dict={"records": rows}.get)
    assert qclust.cluster(frame).other == qclust.cluster([row["text"] for row in rows]).other == [2]

"""With no threshold, `qgram` decides by evidence."""

import os
import random
import subprocess
import sys
from string import ascii_lowercase

import numpy as np
import pytest

import qclust
from qclust import InputError, Options
from qclust.records import evidence, linking, neighbours
from qclust.records.grouping import read_records
from qclust.records.merging import merge
from qclust.records.metric import Pairs
from qclust.records.stages import review_records
from support.customers import COPIES, ROWS


def groups(docs, **options):
    return sorted(sorted(cluster.members) for cluster in qclust.cluster(docs, metric="qgram", **options).clusters)


def strangers(count):
    draw = random.Random(0)

    def word():
        return "".join(draw.choices(ascii_lowercase, k=7))

    return [{"name": f"{word()} {word()}", "street": f"{draw.randint(1, 99)} {word()} Road"} for _ in range(count)]


def test_copies_are_found_and_relatives_neighbours_and_namesakes_stay_apart():
    assert groups(ROWS) == COPIES


def test_columns_in_which_copies_differ_lose_their_weight():
    draw = random.Random(0)
    extras = [{"Balance": f"{draw.uniform(0, 900):.2f}", "Account": f"K{draw.randrange(10**5)}"} for _ in ROWS]
    assert groups([row | extra for row, extra in zip(ROWS, extras, strict=True)]) == COPIES


@pytest.mark.parametrize(
    "docs",
    [
        [f"Apple iPhone {model} 64GB" for model in ("8", "8 Plus", "X", "XR", "XS Max", "11")],
        [f"Samsung Galaxy {model} Black" for model in ("S8", "S9", "S10", "A50", "Note 8", "Note 9")],
        [f"{number} Weaver Street, Bolton BL1 4QR" for number in (21, 23, 25)],
        [{"no": number, "street": "Weaver Street", "town": "Bolton", "code": "BL1 4QR"} for number in (21, 23, 25)],
        [f"Apartment {flat}, 9 Dock Road, Hull HU1 2AB" for flat in ("2B", "2D", "14")],
        [f"Hex bolt zinc plated M{size}" for size in ("6 x 20", "6 x 30", "8 x 20", "10 x 40")],
        [f"Invoice {number} for cleaning" for number in range(1, 3_000)],
    ],
    ids=["iphones", "galaxies", "houses", "house numbers in a column", "flats", "bolts", "invoices"],
)
def test_a_conflicting_code_or_number_keeps_lookalikes_apart(docs):
    assert groups(docs) == []


@pytest.mark.parametrize("placeholder", ["NA", "n/a", "NULL", "Not provided", "unknown", "-", "000-000-0000"])
def test_a_placeholder_is_a_missing_value(placeholder):
    assert groups([placeholder, placeholder, "Ada Byron"]) == []
    assert (
        groups([{key: value.replace("Not provided", placeholder) for key, value in row.items()} for row in ROWS])
        == COPIES
    )


def test_a_copy_that_lacks_a_long_field_is_found():
    draw, docs = random.Random(1), strangers(20)
    notes = [" ".join("".join(draw.choices(ascii_lowercase, k=6)) for _ in range(80)) for _ in docs]
    full = [doc | {"notes": note} for doc, note in zip(docs, notes, strict=True)]
    assert groups(docs + full) == [[row, row + 20] for row in range(20)]


@pytest.mark.parametrize("options", [{}, {"threshold": 0.4}])
def test_a_long_list_is_searched_by_its_rare_grams_in_batches(monkeypatch, options):
    for module, name, value in (neighbours, "BATCH", 700), (evidence, "BATCH", 900), (linking, "MAX_LINKED", 100):
        monkeypatch.setattr(module, name, value)
    docs = strangers(3_000)
    misspelt = [doc | {"name": doc["name"][1:]} for doc in docs[:200]]
    assert groups(docs + misspelt, **options) == [[row, row + 3_000] for row in range(200)]


def test_a_huge_component_is_linked_from_its_neighbours(monkeypatch):
    docs = [f"{text} {number}" for text in ("estuary mixing in winter", "buoy calibration log") for number in range(90)]
    monkeypatch.setattr(linking, "MAX_LINKED", 40)
    assert groups(docs, threshold=0.9) == [list(range(90)), list(range(90, 180))]


def test_the_neighbours_hold_each_records_nearest():
    metric = read_records(ROWS + strangers(50), Options(metric="qgram"))
    points = np.arange(len(metric.records))
    distances = metric.between(points, points) + np.eye(len(points))
    found = set(zip(*metric.neighbours(points)[0], strict=True))
    assert {tuple(sorted(pair)) for pair in enumerate(distances.argmin(axis=1))} <= found


def test_one_stray_pair_does_not_join_two_large_groups():
    inside = [(a, b) for start in (0, 8) for a in range(start, start + 8) for b in range(a + 1, start + 8)]
    pairs = Pairs(*np.array([*inside, (0, 8)]).T)
    found, _ = merge(pairs, np.r_[np.full(len(inside), 0.95), 0.9], np.ones(16, int), np.ones(16, int))
    assert (len(set(found[:8])), len(set(found))) == (1, 2)


def test_a_yes_joins_whole_groups_and_a_no_parts_one():
    assert groups(ROWS, decisions=[(ROWS[1], ROWS[5], True)]) == [[0, 1, 2, 4, 5], *COPIES[2:]]
    assert groups(ROWS, decisions=[(ROWS[13], ROWS[14], False)]) == COPIES[:3]


@pytest.mark.parametrize("seed", range(20))
def test_every_answer_is_obeyed_in_any_list_that_has_its_records(seed):
    draw = random.Random(seed)
    truth = [draw.randrange(5) for _ in ROWS]
    asked = [draw.sample(range(len(ROWS)), 2) for _ in range(12)]
    decisions = [(ROWS[a], ROWS[b], truth[a] == truth[b]) for a, b in asked]
    later = [{"Name": "Ida Berg"}, *reversed(ROWS[1:])]
    found = [{len(ROWS) - row for row in members} for members in groups(later, decisions=decisions)]
    for a, b in asked:
        assert 0 in (a, b) or any({a, b} <= members for members in found) == (truth[a] == truth[b])


def test_a_pair_that_has_been_answered_is_not_asked_again():
    docs = [{"Name": row["Name"], "Town": row["Town"]} for row in ROWS]
    doubts = review_records(docs, Options(metric="qgram"), None, 2).doubts
    decisions = [(docs[doubt.left], docs[doubt.right], False) for doubt in doubts]
    later = review_records(docs, Options(metric="qgram"), decisions, 50).doubts
    assert len(doubts) == 2
    assert not {doubt[:2] for doubt in doubts} & {doubt[:2] for doubt in later}


@pytest.mark.parametrize(
    ("decisions", "options", "message"),
    [
        (
            [("ab", "cd", True), ("cd", "ef", True), ("ab", "ef", False)],
            {},
            r"\[ab\] and \[ef\] are different, and also",
        ),
        ([("ab", "AB", False)], {}, r"both read \[ab\]"),
        ([("ab", "cd", "no")], {}, "two records, and then True or False"),
        ([], {"threshold": 0.5}, "with no threshold"),
    ],
)
def test_decisions_that_cannot_be_obeyed_are_refused(decisions, options, message):
    with pytest.raises(InputError, match=message):
        groups(["ab", "cd", "ef"], decisions=decisions, **options)


WARMED = """
from numba.core import event
import qclust
from qclust.records.stages import warm_up_records

warm_up_records()
docs = [{"name": f"{name} {number}", "town": "Ely"} for name in ("Ann Lee", "Zoë", "北京") for number in range(1_500)]
with event.install_recorder("numba:compile") as recorder:
    for options in ({}, {"fields": ["name"]}, {"fields": ["name^2", "town"]}, {"threshold": 0.1}):
        for size in (0, 1, 2, 300, 4_500):
            qclust.cluster(docs[:size], metric="qgram", **options)
    qclust.cluster(docs[:300], metric="qgram_plain")
    qclust.link(docs[:50], docs[25:75])
print(sorted({found.data["dispatcher"].__name__ for _, found in recorder.buffer}))
"""


def test_after_warming_up_nothing_is_compiled_and_no_index_is_out_of_bounds(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run([sys.executable, "-c", WARMED], env=environment, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr

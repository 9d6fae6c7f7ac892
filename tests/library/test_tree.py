"""What a tree offers beside its clusters."""

import io
import sys
from pathlib import Path

import pytest

import qclust
from qclust import Cluster, Tree
from qclust.progress import track
from support.jaguars import JAGUAR


def node(label, members, *children):
    return Cluster(label=label, terms=["<i>term"], members=members, likeness=[], children=list(children))


CARS = node("Cars", [2, 0, 1, 3, 7, 8], node("Dealers", [1, 0]), node("Parts", [8, 7], node("Tyres", [8])))
TREE = Tree(clusters=[CARS, node("<b>Cats\x1b[2J", [9, 5, 6])], other=[4], fields=[])


def test_labels_are_each_rows_deepest_path():
    assert TREE.labels[:5] == ["Cars > Dealers", "Cars > Dealers", "Cars", "Cars", None]
    assert TREE.labels[7:9] == ["Cars > Parts", "Cars > Parts > Tyres"]


def test_diverse_rows_cover_every_cluster_before_any_repeats():
    added = [set(TREE.diverse(count + 1)) - set(TREE.diverse(count)) for count in range(11)]
    assert added == [{0}, {5}, {7}, {8}, {4}, {1}, {6}, {2}, {9}, {3}, set()]
    assert TREE.diverse(5) == [0, 4, 5, 7, 8]
    with pytest.raises(qclust.InputError, match="whole number"):
        TREE.diverse(-1)


def test_a_printed_tree_is_short_and_plain():
    assert str(TREE) == "Rows: 10. Clusters: 2.\n6  Cars  (Dealers 2; Parts 2)\n3  <b>Cats [2J\n1  Other"
    wide = Tree(clusters=[node("x" * 999, [row]) for row in range(2_000)], other=[], fields=[])
    assert len(str(wide)) < 3_000
    assert str(wide).endswith("1,975  In 1,975 smaller clusters")
    assert repr(CARS) == "<Cluster 'Cars': 6 members, 2 children>"


def test_in_a_notebook_it_is_an_outline_in_which_text_stays_text():
    html = TREE._repr_html_()
    assert html.count("<details>") == 2
    assert ("&lt;b&gt;Cats" in html, "&lt;i&gt;term" in html, "<b>Cats" in html) == (True, True, False)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_drawn_only_when_asked_for_and_only_on_a_terminal(monkeypatch, terminal):
    monkeypatch.setattr(sys, "stderr", screen := io.StringIO())
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(terminal)))
    monkeypatch.setenv("TERM", "xterm")
    assert list(track([1, 2], "Unasked")) == [1, 2]
    with qclust.progress_bars():
        assert list(track([1, 2], "Embedding")) == [1, 2]
    assert ("Embedding" in screen.getvalue(), "Unasked" in screen.getvalue()) == (terminal, False)


def test_the_manuals_first_example_runs_on_a_real_data_frame(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("tickets.csv").write_text("id,text\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate([*JAGUAR, ""])))
    manual = (Path(__file__).parents[2] / "docs/library.md").read_text("utf-8")
    exec(manual.split("```")[1].removeprefix("python"), names := {})
    assert names["tickets"]["topic"].value_counts().tolist() == [5, 4, 3]
    assert names["tickets"]["topic"].isna().tolist() == [False] * 12 + [True]
    assert capsys.readouterr().out.startswith("Rows: 13. Clusters: 3.\n")

"""`qclust cluster --format html`."""

import json
import re

import pytest
from click.testing import CliRunner

import qclust
from qclust_plugin.cli import main
from support.searching import jaguars


def test_the_report_stands_alone_and_lists_every_row(tmp_path, new_explorer):
    docs = jaguars(45)
    source, report = tmp_path / "<b>jaguars.json", tmp_path / "report.html"
    source.write_text(json.dumps(docs))
    assert CliRunner().invoke(main, ["cluster", str(source), "-o", str(report)]).exit_code == 0

    page, loaded = new_explorer(java_script_enabled=False).page, []
    page.on("request", lambda request: loaded.append(request.url))
    page.goto(report.as_uri())
    tree = qclust.cluster(docs)
    assert loaded == [report.as_uri()]
    assert page.locator("h1").text_content() == source.name
    assert page.locator("svg path[style]").count() == len(list(tree.walk()))
    assert page.locator("nav span:not(.count)").all_text_contents() == [cluster.label for cluster in tree.clusters]
    assert page.locator(".rows li").count() == len(docs)


@pytest.mark.parametrize(("text", "listed"), [("only one\n", 1), ("the same line\n" * 150, 100)], ids=["one", "copies"])
def test_the_smallest_trees_make_a_report(text, listed):
    result = CliRunner().invoke(main, ["cluster", "-", "--format", "html", "--metric", "qgram"], text)
    assert result.exit_code == 0
    assert len(re.findall('<li dir="auto">', result.output)) == listed

"""`qclust profile`, as a user would go through it."""

import json

from click.testing import CliRunner

from qclust_plugin.cli import main
from support.filing import DOCS, ok


def run(url, *args, status=0):
    result = CliRunner().invoke(main, ["profile", "--url", url, *map(str, args)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_from_a_first_filing_to_a_filed_index(profile, engine, make_index, tmp_path):
    url, name, index = profile.sidecar.url, profile.name, make_index(DOCS)
    assert run(url, "file", name, "[bold]cars", index, 0, 3, 6, 9, 12) == "Filed 5.\n"
    assert run(url, "file", name, "cats", index, "--filter", '{"terms": {"n": [1, 4, 7, 10]}}') == "Filed 4.\n"
    assert run(url, "unfile", name, index, 12) == "Unfiled 1.\n"
    assert run(url, "resample", name, index) == run(url, "resample", name) == "The sample now holds 82 documents.\n"
    assert run(url, "move-folder", name, "cats", "nature/cats") == "Moved 4.\n"
    run(url, "threshold", name, 0.4)
    assert "will see this profile's folder names" in run(url, "bind", name, index)
    shown = run(url, "show", name)
    assert all(words in shown for words in ("8 filed", "threshold 0.4", "4 [bold]cars", "4 nature", "4 cats"))
    assert f"{name}\t8 filed" in run(url, "list")

    assert run(url, "apply", name, index, "--slices", 3, "--size", 7).startswith("Updated ")
    cats = {"query": {"bool": {"filter": [{"term": {f"qclust.{name}": "nature"}}, {"term": {"topic": "cat"}}]}}}
    assert ok(engine.request("POST", f"/{index}/_count", cats))["count"] == 30
    assert run(url, "apply", name, index) == "Updated 0, and 90 needed no change.\n"

    saved, rows = tmp_path / "profile.json", tmp_path / "rows.json"
    run(url, "export", name, "-o", saved)
    rows.write_text(json.dumps(DOCS))
    clustered = CliRunner().invoke(main, ["cluster", str(rows), "--profile", str(saved), "--format", "json"])
    assert '"folder": "nature/cats"' in clustered.output
    run(url, "unbind", name, index)
    run(url, "delete", name)
    assert run(url, "import", name, saved) == "Filed 8.\n"
    assert run(url, "erase", index, 0) == "Erased 1 copies.\n"
    assert run(url, "delete-folder", name, "[bold]cars") == "Unfiled 3.\n"


def test_mistakes_get_one_line(profile, engine, corpus):
    url = profile.sidecar.url
    assert "You have no profile" in run(url, "show", profile.name, status=1)
    assert "lower-case" in run(url, "show", "Mine", status=2)
    assert "no document [nope]" in run(url, "file", profile.name, "a", corpus, "nope", status=1)
    assert "That is the engine" in run(engine.url, "list", status=1)
    assert "That is the engine" in run(engine.url, "show", profile.name, status=1)

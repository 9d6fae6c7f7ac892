"""The requests in README.md and docs/ are run, each page's in order, against a real sidecar.

A fenced block is run if it is one of these, unless the line above it is `<!-- not run -->`:

- requests as in Kibana's console: `POST /index/_search` at the start of a line, and the body below it;
- `sh`, for its `curl` commands to localhost:9201;
- `python` or `js` that names localhost:9201. It is a whole program, and prints something.

They may use the demo's indices, and `docs` or `news`, which hold jaguars with the ids "0" to "59".
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from qclust_index.demo import corpus
from qclust_index.engine import Engine
from support.searching import MAPPINGS, jaguars

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"(?ms)^(<!-- not run -->\n+)?( *)```(\w*)\n(.*?)^ *```")
REQUEST = re.compile(r"(?m)^(GET|HEAD|POST|PUT|DELETE) +(/\S*)$")
SIDECAR = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):9201")
INDEX = re.compile(r"""(/|index(?:Name)?"?[:=] ?")(docs|news|demo-(?:docs|citations|generated-logs))(?=[/"'?\s])""")


def examples(page):
    """Each example's kind and text."""
    for skipped, indent, language, text in BLOCK.findall(page):
        text = re.sub(f"(?m)^{indent}", "", text)
        if skipped:
            continue
        if REQUEST.match(text.partition("\n")[0]):
            yield "console", text
        elif language in ("python", "js") and SIDECAR.search(text):
            yield language, text
        elif language in ("sh", "bash", "console"):
            for command in re.findall(r"""(?ms)^(?:\$ )?(curl (?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\n|>#])*)""", text):
                if SIDECAR.search(command):
                    yield "curl", command.replace("\\\n", "")


PAGES = {path.name: list(examples(path.read_text("utf-8"))) for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


@pytest.fixture(scope="module")
def demo_indices(engine, index_name):
    names = {corpus.DOCS: index_name(), corpus.CITATIONS: index_name(), corpus.LOGS: index_name()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(corpus, "DOCS", names[corpus.DOCS])
        patch.setattr(corpus, "CITATIONS", names[corpus.CITATIONS])
        patch.setattr(corpus, "LOGS", names[corpus.LOGS])
        corpus.load_demo(Engine.at(engine.url))
    return names


def check(status, body):
    assert status < 300, body
    assert not re.search(rb'"error" ?: ?\{|"errors" ?: ?true|"(buckets|clusters)" ?: ?\[ ?\], ?"other"', body), body


def run(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.mark.parametrize("page", sorted(name for name, found in PAGES.items() if found))
def test_a_pages_requests_work(page, request, elastic_sidecar, demo_indices, make_index):
    docs = [doc | {"date": f"2025-01-{1 + doc['n'] % 28:02}"} for doc in jaguars()]
    indices = demo_indices | {name: make_index(docs, MAPPINGS) for name in ("docs", "news")}
    for kind, written in sorted(PAGES[page], key=lambda example: example[0] == "js"):  # Node.js may be missing
        print(written)
        text = INDEX.sub(lambda found: found[1] + indices[found[2]], SIDECAR.sub(elastic_sidecar.url, written))
        if kind == "console":
            _, *parts = REQUEST.split(text)
            for method, target, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                response = elastic_sidecar.request(
                    method, target, f"{body.strip()}\n".encode() if body.strip() else None
                )
                check(response.status, response.body)
        elif kind == "curl":
            output = run(*shlex.split(text), "--silent", "--write-out", "%{http_code}")
            check(int(output[-3:]), output[:-3])
        elif kind == "python":
            assert run(sys.executable, "-c", text).strip()
        else:
            assert request.getfixturevalue("node")("--input-type=module", "--eval", text).strip() not in ("", "{}")


def test_each_kind_of_example_is_found():
    assert {kind for kind, _ in PAGES["recipes.md"]} == {"console", "curl", "python", "js"}
    assert len(PAGES["aggregation.md"] + PAGES["facets.md"]) >= 5


def test_an_empty_tree_fails_the_check(elastic_sidecar, jungle):
    body = {"query": {"match": {"text": "absent"}}, "aggs": {"topics": {"qclust": {}}}}
    response = elastic_sidecar.request("POST", f"/{jungle}/_search", body)
    with pytest.raises(AssertionError):
        check(response.status, response.body)


def test_the_recipe_for_a_weekly_chart_gives_every_ticket_its_topic(sidecar, engine, index_name, tmp_path):
    page, index = (ROOT / "docs/facets.md").read_text("utf-8"), index_name()
    recipe, search = (text for *_, text in BLOCK.findall(page) if "desk" in text)
    rows = [f'"{doc["text"]}",2025-01-{6 + doc["n"] // 3 % 14:02}' for doc in jaguars(84)]
    (tmp_path / "tickets.csv").write_text("\n".join(["text,opened", *rows]))
    (tmp_path / "plugin").symlink_to(ROOT / "plugin")
    environment = os.environ | {"QCLUST_URL": sidecar.url, "QCLUST_UPSTREAM": engine.url}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    script = re.sub(r"tickets(?!\.csv)", index, recipe) + "qclust profile delete desk"
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, check=True)
    assert "qclust.desk" in (tmp_path / "desk.ndjson").read_text()
    reply = engine.request("POST", f"/{index}/_search", search.partition("\n")[2].encode()).json()
    weeks = [week["topics"]["buckets"] for week in reply["aggregations"]["weeks"]["buckets"]]
    assert weeks[0] == weeks[1]
    assert [topic["doc_count"] for topic in weeks[0]] == [14, 14, 14]

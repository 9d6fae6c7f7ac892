import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.searching import JAGUAR, MAPPINGS, jaguars, search

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def node():
    """Runs Node.js in this folder, and gives what it printed. `given` goes to its standard input as JSON."""
    if not (shutil.which("node") and (HERE / "node_modules").is_dir()):
        pytest.skip("The JavaScript clients and Vega need Node.js and `make node-packages`")

    def run(*arguments, given=None):
        done = subprocess.run(
            ["node", *arguments], input=json.dumps(given), cwd=HERE, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def elastic_sidecar(start_sidecar, elastic, index_name):
    """Elastic's own clients refuse OpenSearch, so they get the double behind the sidecar."""
    return start_sidecar(upstream=elastic, env={"QCLUST_PROFILE_INDEX": index_name()})


@pytest.fixture(scope="session")
def jungle(make_index):
    return make_index(jaguars(), MAPPINGS)


@pytest.fixture(scope="session")
def check_clicks(engine):
    """Checks the counts that a facet showed for each key, and the ids that a click on each then gave."""

    def check(index, counts, clicked):
        hits = search(engine, index, query=JAGUAR, size=100)["hits"]["hits"]
        topic = {hit["_id"]: hit["_source"]["topic"] for hit in hits}
        assert {key: len(ids) for key, ids in clicked.items()} == counts
        assert {"+".join({topic[each] for each in ids}) for ids in clicked.values()} == {"car", "cat", "team"}

    return check

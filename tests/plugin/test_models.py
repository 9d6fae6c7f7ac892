"""The real English model behind the sidecar and the commands, and a language model behind the command."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from qclust_index.address import free_ports
from qclust_plugin.cli import main
from support.filing import DOCS, Profile
from support.http import eventually
from support.jaguars import JAGUAR
from support.models import MEANINGS, PARAPHRASES, chat_server, english
from support.processes import children, processes
from support.searching import TREE, refusal, search, tree
from support.sidecar import QCLUST, at_start_up, running_sidecar

# Notes each text that the model reads. While the file `hold` exists, it stops at the 301st.
WATCHER = """
import os, sys, time
if "qclust_plugin.encoder_process" in sys.orig_argv:
    from qclust.encoders.onnx import OnnxEncoder
    folder, encode = os.path.dirname(__file__), OnnxEncoder.encode

    def watched(self, texts):
        with open(folder + "/read", "a") as file:
            file.write("." * len(texts))
        while os.path.exists(folder + "/hold") and os.path.getsize(folder + "/read") > 300:
            time.sleep(0.05)
        return encode(self, texts)

    OnnxEncoder.encode = watched
"""


@pytest.fixture(scope="module")
def modelled(start_sidecar):
    english()
    sidecar = start_sidecar("--model", "english", "--workers", "2")
    eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
    return sidecar


def clustered(sidecar, **options):
    return sidecar.request("POST", "/_qclust/cluster", {"docs": PARAPHRASES, "clusters": 3, **options}).json()


def groups(found):
    return sorted((set(each["members"]) for each in found["clusters"]), key=min)


def holders_of_the_model(pid):
    family = [pid]
    for member in family:
        family += children(member)
    return [member for member in family if "onnxruntime" in Path(f"/proc/{member}/maps").read_text()]


def run(*arguments, text):
    return CliRunner().invoke(main, arguments, text, catch_exceptions=False)


def test_the_model_is_the_default_and_a_request_can_only_turn_it_off(modelled, sidecar, make_index):
    assert groups(clustered(modelled)) == MEANINGS
    assert clustered(modelled, model=True) == clustered(modelled) != clustered(modelled, model=False)
    assert clustered(modelled, model=False) == clustered(sidecar)
    index = make_index([{"text": text} for text in PARAPHRASES])
    buckets = tree(modelled, index, {"clusters": 3})["buckets"]
    members = [search(modelled, index, query=bucket["filter"])["hits"]["hits"] for bucket in buckets]
    assert sorted(({int(hit["_id"]) for hit in hits} for hits in members), key=min) == MEANINGS
    assert tree(modelled, index, {"metric": "qgram"})["buckets"] == []
    for endpoint, model, reason in [(modelled, "english", "true or false"), (sidecar, True, "--model english")]:
        assert reason in refusal(endpoint, "/_qclust/cluster", {"docs": PARAPHRASES, "model": model})
        assert reason in refusal(endpoint, f"/{index}/_search", {"aggs": {"t": {"qclust": {"model": model}}}})


def test_profiles_learn_and_file_with_it(modelled, engine, make_index):
    index = make_index(DOCS)
    profile = Profile(modelled).taught(index)
    profile.post("bind", index=index)
    lines = [json.dumps(line) for n in range(600) for line in ({"index": {"_id": f"n{n}"}}, {"text": DOCS[0]["text"]})]
    assert not modelled.request("POST", f"/{index}/_bulk?refresh", "\n".join([*lines, ""]).encode()).json()["errors"]
    assert search(engine, index, query={"term": {f"qclust.{profile.name}": "garage"}})["hits"]["total"]["value"] == 600
    profile.request("DELETE")


def test_one_process_holds_it_and_is_replaced_if_it_dies(modelled):
    (holder,) = holders_of_the_model(modelled.process.pid)
    os.kill(holder, signal.SIGKILL)
    assert groups(clustered(modelled)) == MEANINGS
    assert holders_of_the_model(modelled.process.pid) not in ([], [holder])


def test_a_search_that_runs_out_of_time_keeps_its_hits_and_its_embeddings(engine, make_index, tmp_path):
    english()
    index = make_index([{"text": f"{PARAPHRASES[n % 12]} on day {n}"} for n in range(600)])
    body, flags = {"aggs": {"topics": {"qclust": {"sample_size": 600}}}}, ["--model", "english", "--time-budget", "6"]
    (tmp_path / "hold").touch()
    with running_sidecar(engine.url, flags, tmp_path, at_start_up(WATCHER, tmp_path)) as sidecar:
        ours = holders_of_the_model(sidecar.process.pid) + children(sidecar.process.pid)
        eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
        late = search(sidecar, index, **body)
        assert len(late["hits"]["hits"]) == 10
        assert late["aggregations"]["topics"]["error"]["type"] == "clustering_timeout_exception"
        (tmp_path / "hold").unlink()
        eventually(lambda: search(sidecar, index, **body)["aggregations"]["topics"]["buckets"])
        read = (tmp_path / "read").stat().st_size
        assert read < 600 + 300  # the batch that was held may have been asked for twice, but not the one before it
        assert "error" not in search(sidecar, index, aggs=TREE)["aggregations"]["topics"]
        assert (tmp_path / "read").stat().st_size == read
    eventually(lambda: processes().keys().isdisjoint(ours))


def test_the_health_check_fails_if_the_model_cannot_come_back(start_sidecar):
    english()
    sidecar = start_sidecar("--model", "english")
    eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
    (holder,) = holders_of_the_model(sidecar.process.pid)
    for process in (processes()[holder][0], holder):
        os.kill(process, signal.SIGKILL)
    eventually(lambda: "Restart qclust" in sidecar.request("GET", "/_qclust/health").json().get("reason", ""))


def test_a_bad_model_stops_the_sidecar_at_start_up_with_one_line():
    flags = ["--model", "englsh", "--port", str(free_ports(1)[0])]
    ended = subprocess.run([*QCLUST, "serve", *flags], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1)
    assert "There is no model or folder [englsh]" in ended.stderr


def test_the_command_clusters_with_a_model_and_names_with_a_language_model():
    english()
    flags = ["cluster", "-", "--input", "lines", "--clusters", "3", "--format", "json"]
    assert groups(json.loads(run(*flags, "--model", "english", text="\n".join(PARAPHRASES)).stdout)) == MEANINGS
    with chat_server() as chat:
        named = json.loads(run(*flags, "--llm-url", chat.url, "--llm-model", "small", text="\n".join(JAGUAR)).stdout)
    assert sorted(each["label"] for each in named["clusters"]) == ["Name 1", "Name 2", "Name 3"]
    assert "--llm-model needs --llm-url" in run(*flags, "--llm-model", "small", text="a").stderr


def test_loading_stores_embeddings_that_vector_field_then_uses(engine, sidecar, make_index):
    english()
    index = make_index([])
    table = "_id,Text\n" + "".join(f'{row},"{text}"\n' for row, text in enumerate([*PARAPHRASES, ""]))
    flags = ["load", "-", "--index", index, "--upstream", engine.url]
    assert run(*flags, "--model", "english", "--fields", "text", text=table).exit_code == 0
    assert len(engine.request("GET", f"/{index}/_source/0").json()["embedding"]) == 384
    assert "embedding" not in engine.request("GET", f"/{index}/_source/12").json()
    buckets = tree(sidecar, index, {"vector_field": "embedding", "clusters": 3})["buckets"]
    assert sorted(int(bucket["examples"][0]["_id"]) // 4 for bucket in buckets) == [0, 1, 2]
    assert [bucket["doc_count"] for bucket in buckets] == [4, 4, 4]
    assert "already has a column" in run(*flags, "--model", "english", "--header", text="embedding,a\nx,y\n").stderr
    assert "Give a model too" in run(*flags, "--fields", "text", text=table).stderr

"""Embeddings from a model, a matrix or a field, with the real English model."""

import json
import os
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import qclust
from qclust.encoders import embedding, loading
from qclust.encoders.embedding import CachingEncoder, embed
from qclust_index.address import free_ports
from qclust_index.demo import corpus
from support.jaguars import JAGUAR
from support.models import MEANINGS, PARAPHRASES, english


def groups(tree):
    return sorted((set(found.members) for found in tree.clusters), key=min)


class Counting:
    def __init__(self):
        self.calls = []

    def encode(self, texts):
        self.calls.append(texts)
        return [[len(text), 1] for text in texts]


def test_a_model_groups_texts_that_share_no_word():
    english()
    assert groups(qclust.cluster(PARAPHRASES, model="English", clusters=3)) == MEANINGS


def test_every_source_of_embeddings_gives_the_same_tree():
    vectors = english().encode(JAGUAR)
    column = np.empty(len(JAGUAR), object)
    column[:] = list(vectors)
    expected = qclust.cluster(JAGUAR, model=english(), clusters=3)
    for given in (vectors, vectors.tolist(), column):
        assert qclust.cluster(JAGUAR, vectors=given, clusters=3) == expected
    for spelled in (list, json.dumps):
        docs = [{"text": text, "v": spelled(row)} for text, row in zip(JAGUAR, vectors.tolist(), strict=True)]
        assert qclust.cluster(docs, vector_field="v", clusters=3) == expected


def test_a_column_of_embeddings_is_never_read_as_prose():
    assert qclust.cluster(
        [{"text": text, "v": str([-1e-05 * row] * 50)} for row, text in enumerate(JAGUAR)]
    ).fields == ["text"]


def test_vectors_need_no_text():
    tree = qclust.cluster([None] * 6, vectors=[[1, 0.1, 0], [1, 0, 0.1], [0, 1, 0], [0, 1, 0.1], [0, 0, 0], [1, 0, 0]])
    assert (groups(tree), tree.other) == ([{0, 1, 5}, {2, 3}], [4])


def test_documents_with_no_embedding_join_their_topics_and_not_each_other():
    titles = [page["title"] for _, page in sorted(corpus.docs().items())][::8]
    vectors = english().encode(titles)
    for gap in (None, np.nan, np.zeros(384)):
        tree = qclust.cluster(titles, vectors=[gap if n % 2 else row for n, row in enumerate(vectors)], clusters=6)
        assert all(0.2 < np.mean([row % 2 for row in found.members]) < 0.8 for found in tree.clusters)


def test_an_embedding_depends_on_its_text_alone():
    bare = english()._encoder
    assert np.array_equal(bare.encode(PARAPHRASES)[0], bare.encode(PARAPHRASES[:1])[0])


def test_odd_texts_are_embedded():
    found = embed([["half \ud83d an emoji"], ["word " * 50_000], [""], ["\x00"]], english())
    assert np.linalg.norm(found, axis=1) == pytest.approx([1, 1, 0, 1], abs=1e-5)
    assert qclust.cluster(["", None], model="english").other == [0, 1]
    assert qclust.cluster([], model="english").other == []


def test_each_text_is_encoded_once_with_its_short_fields_first():
    encoder = Counting()
    embed([["a long body", "Title"], ["Title", "a long body"], ["", ""], ["Hi"]], encoder)
    assert encoder.calls == [["Hi", "Title. a long body"]]


def test_the_cache_is_by_content_and_bounded(monkeypatch):
    monkeypatch.setattr(embedding, "CACHE_BYTES", 2 * (embedding.ENTRY_BYTES + 8))
    cached = CachingEncoder(encoder := Counting())
    for texts in (["a", "bb"], ["bb", "ccc"], ["a", "ccc"]):
        assert cached.encode(texts).tolist() == [[len(text), 1] for text in texts]
    assert encoder.calls == [["a", "bb"], ["ccc"], ["a"]]


def test_a_profile_learns_with_a_model_and_is_saved_without_it(tmp_path):
    english()
    filed, folders = [text for row, text in enumerate(PARAPHRASES) if row % 4], ["post", "access", "money"]
    homes = [folder for folder in folders for _ in range(3)]
    profile = qclust.Profile.learn(filed, homes, model="english", kept=True)
    guessed = profile.guess([{"text": text} for text in PARAPHRASES[::4]]).prior.argmax(axis=1)
    assert [profile.folders[column] for column in guessed] == folders
    assert profile.classify(["", None]) == [None, None]
    assert pickle.loads(pickle.dumps(profile)).classify(PARAPHRASES) == profile.classify(PARAPHRASES)
    profile.save(tmp_path / "profile")
    assert profile.to_bytes() == qclust.Profile.learn(filed, homes, kept=True).to_bytes()
    again, later = qclust.Profile.load(tmp_path / "profile", model="english"), [{"text": "My order got mislaid"}]
    assert np.array_equal(again.guess(later).prior, profile.guess(later).prior)
    assert not np.array_equal(qclust.Profile.load(tmp_path / "profile").guess(later).prior, profile.guess(later).prior)


def test_a_folder_is_a_model_and_says_how_it_is_pooled(tmp_path):
    expected = english().encode(PARAPHRASES)
    for name in ("mean", "first"):
        shutil.copytree(loading._download(loading.NAMED["english"]), tmp_path / name)
    (tmp_path / "first/1_Pooling").mkdir()
    (tmp_path / "first" / loading.POOLING).write_text('{"pooling_mode_cls_token": true}')
    assert np.array_equal(loading.encoder_of(tmp_path / "mean").encode(PARAPHRASES), expected)
    assert not np.allclose(loading.encoder_of(tmp_path / "first").encode(PARAPHRASES), expected, atol=0.1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"model": "englsh"}, r"no model or folder \[englsh\]. Give english"),
        ({"model": "./no/such"}, "no model or folder"),
        ({"model": ""}, "no model or folder"),
        ({"model": True}, "can't be True"),
        ({"model": Counting(), "vectors": [[1]] * 12}, r"\[model\] and \[vectors\] both"),
        ({"model": "english", "metric": "qgram"}, r"\[model\] needs the cosine metric"),
        ({"vectors": [[1, 2]] * 11}, "for each of 12 documents, but it has 11 rows"),
        ({"vectors": [1] * 12}, "no list of finite numbers for document 0"),
        ({"vectors": 7}, "no table of numbers"),
        ({"vectors": "column"}, "give vector_field='column'"),
        ({"vectors": [[1]] * 11 + [[1, 2]]}, "different lengths, 1 and 2"),
        ({"vectors": np.array([[1]] * 11 + [[np.nan]])}, "NaN or infinity in row 11"),
    ],
)
def test_bad_embeddings_are_refused_with_the_fix(given, message):
    with pytest.raises(qclust.InputError, match=message):
        qclust.cluster(JAGUAR, **given)


@pytest.mark.parametrize("matrix", [np.eye(4), np.eye(4).tolist(), [{0: 0.5, 1: np.float32(2)}] * 3])
def test_a_bare_matrix_is_refused(matrix):
    with pytest.raises(qclust.InputError, match=r"rows of numbers.*\[vectors\].*\[euclidean\]"):
        qclust.cluster(matrix)


def test_a_column_that_starts_with_blanks_is_no_matrix():
    assert len(qclust.cluster([[np.nan]] * 10 + [[text] for text in JAGUAR], query="jaguar").clusters) == 3


def test_a_damaged_model_or_a_missing_library_gets_one_line(tmp_path, monkeypatch):
    english()
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(qclust.InputError, match=r"^Can't run the model .*tokenizer.json.*$"):
        loading.encoder_of(tmp_path)
    (tmp_path / "model.onnx").unlink()
    for missing, fix in [("sentence_transformers", "sentence-transformers"), ("onnxruntime", r"'qclust\[models\]'")]:
        monkeypatch.setitem(sys.modules, missing, None)
        with pytest.raises(qclust.InputError, match=f"pip install {fix}$"):
            loading.encoder_of(tmp_path)


def test_a_model_needs_the_network_only_once(tmp_path):
    english()

    def last_line(**more):
        script = "import qclust.encoders.loading as l, sys; l.encoder_of('english'); sys.exit('loaded')"
        environment = os.environ | {"HF_ENDPOINT": f"http://127.0.0.1:{free_ports(1)[0]}"} | more
        return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True).stderr

    assert last_line() == "loaded\n"
    assert "Check the network, or copy its files" in last_line(HF_HUB_CACHE=str(tmp_path)).splitlines()[-1]


def test_without_a_model_none_of_its_libraries_is_loaded():
    script = "import qclust, sys; qclust.cluster(['a b']); print({'onnxruntime', 'huggingface_hub'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas import NA

from qclust import InputError, Options, Profile
from qclust.profiles import check_folder, classifier
from qclust.profiles.features import Vocabulary
from qclust.profiles.folders import MAX_FOLDERS
from support.folders import WORDS, notes

KNOWN = ["sport/hockey", "sport/tennis", "food"]
LATER, TRUTH = notes(WORDS, 10, seed=9)


def learned(each=4, unfiled=0, subjects=KNOWN, **options):
    docs, folders = notes(subjects, each)
    sample, _ = notes(WORDS, unfiled, seed=1)
    return Profile.learn(docs + sample, folders + [None] * len(sample), **options)


@pytest.mark.parametrize("unfiled", [0, 4, 30])
@pytest.mark.parametrize("subjects", [KNOWN, ["food"]])
@pytest.mark.parametrize("each", [2, 8])
def test_new_documents_find_their_folder_and_unrelated_ones_find_none(each, subjects, unfiled):
    pairs = list(zip(TRUTH, learned(each, unfiled, subjects).classify(LATER), strict=True))
    assert np.mean([given == true for true, given in pairs if true in subjects]) >= 0.8
    assert {given for true, given in pairs if true not in subjects} == {None}


def test_a_few_sentences_are_enough():
    filed = {
        "The goalie stopped the puck in overtime": "sport/hockey",
        "Hockey playoffs open on home ice tonight": "sport/hockey",
        "Bake the bread in a hot oven": "recipes",
        "A quick tomato sauce recipe with garlic": "recipes",
    }
    later = [
        "A late goal wins the hockey game",
        "My recipe for garlic bread",
        "Parliament debates the tax law",
        "",
        None,
    ]
    assert Profile.learn(list(filed), filed.values()).classify(later) == ["sport/hockey", "recipes", None, None, None]


@pytest.mark.parametrize(
    ("filed", "later"),
    [
        (["Der Torwart hält den Ball im Stadion", "Das Stadion feiert den Torwart"], "Torwarte im Stadion"),
        (["足球比赛今晚在北京举行", "足球比赛的门票已经卖完"], "明天有足球比赛"),
    ],
)
def test_other_languages(filed, later):
    unrelated = ["Die Regierung erhöht die Steuern für das nächste Jahr", "银行提高了贷款利率", "The moon landing"]
    assert Profile.learn(filed, ["ball"] * 2).classify([later, *unrelated]) == ["ball", None, None, None]


def test_the_answer_is_the_deepest_folder_that_is_likely():
    model = classifier.Classifier([{"text": name} for name in KNOWN], KNOWN, Options(), None)
    assert model.folders == ["food", "sport", "sport/hockey", "sport/tennis"]
    chances = np.array([[0.1, 0.9, 0.45, 0.42], [0.1, 0.7, 0.35, 0.35], [0.3, 0.3, 0.3, 0]])
    assert model.decide(chances) == ["sport/hockey", "sport", None]


def test_a_document_gets_the_same_answer_alone_as_in_a_batch():
    profile = learned(unfiled=30)
    docs = [*LATER, "Der Puck und das Eis", "PUCK Apples", "apple Puck", "足球 rocket", {"n": 1}]
    together, alone = (
        profile.guess(as_dicts := [Profile.read(doc) for doc in docs]),
        [profile.guess([d]) for d in as_dicts],
    )
    assert together.homes == [each.homes[0] for each in alone] == profile.classify(docs[::-1])[::-1]
    np.testing.assert_allclose(together.prior, np.vstack([each.prior for each in alone]), atol=1e-7)


def test_a_filing_wins_over_its_words_and_over_an_earlier_filing():
    docs, folders = notes(KNOWN, 6)
    profile = Profile.learn([*docs, docs[0], docs[0]], [*folders, "food", None])
    renamed = {
        "headline": docs[0]["title"],
        "body": {"main": docs[0]["text"]},
        "id": "a b",
        "qclust": {"me": "old news"},
    }
    assert profile.classify([docs[0], renamed, docs[1]]) == ["food", "food", "sport/hockey"]


def test_another_index_may_name_its_fields_otherwise():
    profile = learned(fields=["title^2", "text"])
    elsewhere = [{"subject": doc["title"], "body": doc["text"], "size": 3} for doc in LATER]
    assert profile.classify(elsewhere) == [true if true in KNOWN else None for true in TRUTH]


def test_reading_options_are_kept():
    docs, folders = notes(KNOWN, 4)
    probe = {"title": "hockey puck", "text": WORDS["food"]}
    assert Profile.learn(docs, folders).classify([probe]) == ["food"]
    for options in [{"fields": ["title^9"]}, {"stop_words": WORDS["food"].split()}]:
        profile = Profile.from_bytes(Profile.learn(docs, folders, **options).to_bytes())
        assert profile.classify([{**probe, "title": docs[0]["title"] + " again"}]) == ["sport/hockey"]


@pytest.mark.parametrize(("docs", "folders"), [([], []), (["a note"], [None]), (["", {"n": 1}], ["a", "b"])])
def test_a_profile_with_nothing_to_learn_files_nothing(docs, folders):
    profile = Profile.from_bytes(Profile.learn(docs, folders).to_bytes())
    assert (profile.folders, profile.classify(["hockey", ""]), profile.classify([])) == ([], [None, None], [])


def test_filings_without_words_are_still_recognised():
    assert Profile.learn(["?!", "the"], ["a", "b"]).classify(["?!", "the", "hockey"]) == ["a", "b", None]


def test_folders_are_tidied_and_come_with_their_ancestors():
    profile = Profile.learn(["one note", "two notes", "three", "four"], [" a / b/", "c", "", float("nan")])
    assert profile.folders == ["a", "a/b", "c"]


@pytest.mark.parametrize("name", ["", "/", "a//b", "a\x00", "\ud800", "x" * 257, "/".join("a" * 11), 3, None])
def test_bad_folder_names_are_refused(name):
    with pytest.raises(InputError, match="older"):
        check_folder(name)


@pytest.mark.parametrize(
    ("folders", "options", "message"),
    [
        (["a"], {}, "2 documents but 1 folders"),
        ("ab", {}, "come as a list"),
        (["a", "b"], {"field": ["text"]}, r"Did you mean \[fields\]"),
        (["a", "b"], {"language": "xx"}, "ISO 639-1"),
        (["a", "b"], {"threshold": 0.4}, "Bad threshold"),
        (["a", "b"], {"threshold": {"metric": "qgram", "threshold": -1}}, "Bad threshold"),
    ],
)
def test_bad_input_names_the_cause(folders, options, message):
    with pytest.raises(InputError, match=message):
        Profile.learn(["one", "two"], folders, **options)


def test_too_many_folders_are_refused():
    names = [f"f{number}" for number in range(MAX_FOLDERS + 1)]
    with pytest.raises(InputError, match="at most 1,000 folders"):
        Profile.learn(names, names)


def test_past_the_cap_every_folder_is_still_learned_and_every_filing_kept(monkeypatch):
    monkeypatch.setattr(classifier, "MAX_FILED", 10)
    (many, _), (few, _) = notes(["food"], 40), notes(["law"], 3)
    profile = Profile.learn([*many, *few], ["food"] * 39 + ["odd"] + ["law"] * 3)
    assert profile.classify([WORDS["law"], WORDS["food"] + " soup", many[-1]])[::2] == ["law", "odd"]


def test_the_order_of_the_documents_changes_nothing():
    docs, folders = notes(KNOWN, 5)
    assert Profile.learn(docs, folders).to_bytes() == Profile.learn(docs[::-1], folders[::-1]).to_bytes()


def test_saving_keeps_everything(tmp_path):
    profile = learned(unfiled=30, threshold={"metric": "qgram", "threshold": 0.4})
    profile.save(tmp_path / "mine.json")
    opened = Profile.load(tmp_path / "mine.json")
    assert (opened.classify(LATER), opened.threshold) == (profile.classify(LATER), profile.threshold)


def test_the_first_format_opens():
    saved = {
        "qclust_profile": 1,
        "options": {"fields": [], "max_chars": 2000, "language": None, "stop_words": []},
        "threshold": None,
        "docs": [{"text": WORDS["food"]}, {"text": WORDS["law"]}],
        "folders": ["food", None],
    }
    assert Profile.from_bytes(json.dumps(saved).encode()).classify(["garlic sauce recipe"]) == ["food"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a saved profile"),
        (b"\xff", "not a saved profile"),
        (pickle.dumps([]), "not a saved profile"),
        (b'{"qclust_profile": 1}', "not a saved profile"),
        (b'{"qclust_profile": 2}', "Upgrade qclust"),
        (b'{"qclust_profile": 1, "options": {"docs": 1}, "threshold": null, "docs": [], "folders": []}', "no option"),
    ],
)
def test_other_files_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        Profile.from_bytes(data)


def test_a_learned_profile_can_be_handed_to_another_process():
    profile = learned(unfiled=30)
    script = (
        "import pickle, sys, qclust; assert 'tokenizers' not in sys.modules;"
        "profile, docs = pickle.load(sys.stdin.buffer); print(profile.classify(docs))"
    )
    run = subprocess.run([sys.executable, "-c", script], input=pickle.dumps((profile, LATER)), capture_output=True)
    assert run.stdout.decode().strip() == str(profile.classify(LATER)), run.stderr


pieces = [
    "word ",
    "Über ",
    " ",
    "&amp;",
    "&",
    "lt;",
    "<",
    "b>",
    "@",
    "a",
    ".",
    "+",
    "www.",
    "\ud800",
    "e\u0301",
    "7",
    "\n",
]
texts = st.lists(st.sampled_from(pieces), max_size=25).map("".join)
values = st.recursive(
    texts | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(st.just("b"), inner), max_leaves=4
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(st.sampled_from(["a", "b", "id"]), values), st.sampled_from([[], ["a"]]), st.integers(1, 60))
def test_what_a_filing_keeps_reads_as_the_document_does(doc, fields, max_chars):
    kept = Profile.read(doc, fields=fields, max_chars=max_chars)
    assert (
        Profile.read(json.loads(json.dumps(kept, ensure_ascii=False).encode()), fields=fields, max_chars=max_chars)
        == kept
    )
    assert all(0 < len(text) <= max_chars for text in kept.values())


def test_products_and_weights_match_the_dense_vectors():
    _, vectors = Vocabulary.learn(LATER, Options(), None, 0.7)
    dense = np.hstack([vectors.sparse.toarray() - vectors.centre, vectors.dense])
    amounts = np.random.default_rng(0).normal(size=(len(LATER), 3)).astype(np.float32)
    np.testing.assert_allclose(vectors.products(), dense @ dense.T, atol=1e-5)
    np.testing.assert_allclose(vectors.scores(vectors.combine(amounts)), dense @ dense.T @ amounts, atol=1e-4)


def test_a_data_frames_blanks_and_numbers_are_understood():
    threshold = {"metric": "qgram", "threshold": np.float32(0.5)}
    profile = Profile.learn(["ice hockey", "tax law", "soup"], ["sport", NA, np.float32("nan")], threshold=threshold)
    assert (profile.folders, profile.threshold) == (["sport"], {"metric": "qgram", "threshold": 0.5})


def test_reading_a_document_looks_at_each_field_a_fixed_number_of_times():
    class Counted(dict):
        looks = 0

        def items(self):
            self.looks += len(self)
            return super().items()

    doc = Counted({f"field{number}": {"note": "Ice hockey tonight"} for number in range(300)})
    assert len(Profile.read(doc)) == 300
    assert doc.looks <= 3 * 300


def test_a_filed_list_is_recognised_as_release_0_1_stored_it():
    saved = {"qclust_profile": 1, "docs": [{"tags": "puck | rink"}, {"tags": "puck | ice"}], "folders": ["a", "b"]}
    guesses = Profile.from_bytes(json.dumps(saved).encode()).guess([{"tags": ["puck", "rink"]}])
    assert (guesses.homes, guesses.filed.tolist()) == (["a"], [True])

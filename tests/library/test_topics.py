"""Topics, on lists whose groups anyone can see."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import qclust
from qclust.text import words
from qclust.text.markup import plain
from qclust.topics.linking import FEWEST_LINKED
from qclust.topics.reading import read_corpus
from support.folders import WORDS
from support.jaguars import CARS, CATS, GROUPS, JAGUAR, MACS, NAMES


def groups(tree):
    return [set(found.members) for found in tree.clusters]


def labels(docs, **options):
    return [found.label for found in qclust.cluster(docs, **options).clusters]


def test_senses_are_found_and_named_as_a_person_would():
    tree = qclust.cluster([*JAGUAR, "Jaguar: a recipe for lemon cake"], query="jaguar")
    assert groups(tree) == GROUPS
    assert [found.label for found in tree.clusters] == NAMES
    assert "Jaguar sedan" in tree.clusters[0].terms
    assert tree.other == [12]


def test_repeats_count_once():
    tree = qclust.cluster(JAGUAR + ["Page unavailable, try later"] * 100, query="jaguar")
    assert groups(tree) == [set(range(12, 112)), *GROUPS]


def test_markup_and_addresses_do_not_reach_labels():
    page = '<div class="result"><script>track("visitor")</script>'
    page += "<p>{}&nbsp;&amp; https://example.org/tracking web.desk@example.org</p></div>"
    docs = [page.format(text.replace("dealers", "<em>dealers</em>")) for text in JAGUAR]
    assert labels(docs, query="jaguar") == NAMES


def test_a_sites_boilerplate_makes_no_cluster():
    docs = [f"{text}. Subscribe to Daily Planet" if row % 2 else text for row, text in enumerate(JAGUAR)]
    tree = qclust.cluster(docs, query="jaguar")
    assert groups(tree) == GROUPS
    assert not any("Planet" in found.label for found in tree.walk())


def test_only_prose_fields_are_read_by_default():
    docs = [
        {
            "sku": f"AB-{row % 2}00{row}",
            "link": f"https://example.org/{row % 2}",
            "thumbnail": "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ" + "Q" * row,
            "status": ["in stock", "sold out"][row % 2],
            "price": row,
            "qclust": {"mine": ["some folder of mine"]},
            "details": [{"text": text}],
        }
        for row, text in enumerate(JAGUAR)
    ]
    tree = qclust.cluster(docs, query="jaguar")
    assert (tree.fields, groups(tree)) == (["details.text"], GROUPS)


def test_a_boost_decides_between_fields():
    docs = [{"animal": animal, "tool": tool} for animal in ("tiger", "whale") for tool in ("hammer", "violin")]
    by_animal, by_tool = (
        qclust.cluster(docs, fields=fields) for fields in (["animal^20", "tool"], ["animal", "tool^20"])
    )
    assert sorted(map(sorted, groups(by_animal))) == [[0, 1], [2, 3]]
    assert sorted(map(sorted, groups(by_tool))) == [[0, 2], [1, 3]]


def test_an_absent_field_is_named_with_the_nearest_one():
    with pytest.raises(qclust.InputError, match=r"\[titel\].*Did you mean \[title\]"):
        qclust.cluster([{"title": "a"}], fields=["titel"])


def test_text_past_max_chars_is_not_read():
    docs = [
        f"{text:<100}" + ["Opera tenor aria. ", "Hockey puck goalie. "][row % 2] * 30 for row, text in enumerate(JAGUAR)
    ]
    assert groups(qclust.cluster(docs, query="jaguar", max_chars=100)) == GROUPS


def test_stop_words_and_blocked_labels():
    assert not any("dealer" in label.lower() for label in labels(JAGUAR, query="jaguar", stop_words=["dealer"]))
    tree = qclust.cluster(JAGUAR, query="jaguar", blocked_labels=["*forest*", "mac os ?*"])
    assert groups(tree) == [GROUPS[0], GROUPS[2]]  # the cats have no other true name
    assert not any(
        "forest" in text.lower() or "Mac OS X" in text for c in tree.clusters for text in [c.label, *c.terms]
    )


def test_labels_can_come_from_another_field():
    desks = ["Motoring"] * 5 + ["Nature"] * 4 + ["Technology"] * 3
    docs = [{"text": text, "desk": desk} for text, desk in zip(JAGUAR, desks, strict=True)]
    assert labels(docs, query="jaguar", fields=["text"], label_field="desk") == ["Motoring", "Nature", "Technology"]


def test_limits_on_the_tree():
    assert groups(qclust.cluster(JAGUAR, query="jaguar", min_cluster_size=4)) == GROUPS[:2]
    assert groups(qclust.cluster(JAGUAR, query="jaguar", max_clusters=1)) == GROUPS[:1]
    assert groups(qclust.cluster(JAGUAR, query="jaguar", threshold=2)) == [set(range(12))]
    assert groups(qclust.cluster(JAGUAR, query="jaguar", threshold=0)) == []


def test_a_broad_cluster_has_children_whose_labels_add_to_its_own():
    makes = {
        "diesel engine": "repair oil filter",
        "winter tyres": "snow grip tread",
        "child seats": "safety belt crash",
    }
    docs = [
        f"Cars, {part}: {a} and {b} advice for car owners"
        for part, words in makes.items()
        for a in words.split()
        for b in words.split()
        if a < b
    ]
    cars = qclust.cluster(docs + CATS).clusters[0]
    assert set(cars.members) == set(range(9))
    assert sorted(child.label for child in cars.children) == ["Child seats", "Diesel engine", "Winter tyres"]


def test_stored_vectors_overrule_the_text_and_hits_without_one_follow_their_words():
    rng = np.random.default_rng(0)
    shared, directions = rng.normal(size=32) * 3, rng.normal(size=(2, 32))
    docs = [
        {"text": text, "vector": (shared + directions[row % 2] + rng.normal(size=32) / 4).tolist()}
        for row, text in enumerate(CARS + CATS)
    ] + [{"text": text} for text in MACS]
    tree = qclust.cluster(docs, query="jaguar", vector_field="vector")
    assert groups(tree) == [{0, 2, 4, 6, 8}, {1, 3, 5, 7}, {9, 10, 11}]


@pytest.mark.parametrize(("vector", "message"), [([1, 2, 3], "different lengths"), ("abc", "finite numbers")])
def test_bad_vectors_are_refused(vector, message):
    with pytest.raises(qclust.InputError, match=message):
        qclust.cluster([{"v": [1, 2]}, {"v": vector}], vector_field="v")


def test_a_long_list_is_placed_by_a_sample():
    rng = random.Random(0)
    topics = [
        "violin cello orchestra symphony concerto sonata conductor opera",
        "glacier mountain valley summit avalanche ridge climber slope",
        "vaccine doctor hospital patient surgery nurse disease clinic",
    ]
    docs = [" ".join(rng.sample(topics[row % 3].split(), 5)) for row in range(1_500)]
    assert sorted(map(sorted, groups(qclust.cluster(docs)))) == [list(range(first, 1_500, 3)) for first in range(3)]


def test_the_tree_is_the_same_in_any_process_thread_and_state_of_the_word_table(monkeypatch):
    expected = qclust.cluster(JAGUAR)
    script = f"import qclust; print(qclust.cluster({JAGUAR!r}))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == str(
        expected
    )
    monkeypatch.setattr(words, "REMEMBERED", 30)
    monkeypatch.setattr(words, "look_up", words._Memory().look_up)
    with ThreadPoolExecutor(4) as pool:
        trees = list(pool.map(qclust.cluster, [JAGUAR, [f"word{n} term{n}" for n in range(20)]] * 10))
    assert all(tree == expected for tree in trees[::2])


def test_words_that_the_vectors_do_not_know_still_make_topics():
    rng = random.Random(0)
    jargon = [
        ["".join(rng.choice("bdgklmnprst") + rng.choice("aeiou") for _ in range(4)) for _ in range(30)]
        for _ in range(10)
    ]
    docs = [" ".join(rng.sample(jargon[row % 10], 15)) for row in range(300)]
    assert sorted(map(sorted, groups(qclust.cluster(docs)))) == [list(range(first, 300, 10)) for first in range(10)]


def test_a_less_than_sign_is_not_markup():
    assert plain("if x<y then swap, or y>z <br/> <p class=a>so</p>", 100) == "if x<y then swap, or y>z  |   | so | "


def test_documents_may_each_have_fields_of_their_own():
    docs = [{"text": text, f"note {row}": "Checked by the night shift"} for row, text in enumerate(JAGUAR * 200)]
    assert "text" in qclust.cluster(docs).fields
    assert len(qclust.cluster(docs).fields) == 30


@pytest.mark.parametrize("docs", [CATS[1:3], CATS[:3], CARS])
def test_a_few_hits_on_one_topic_are_one_cluster(docs):
    assert groups(qclust.cluster(docs, query="jaguar")) == [set(range(len(docs)))]


def test_a_long_site_name_after_a_short_title_makes_no_cluster():
    tails = [" - Read more at Reuters Wire", " - Subscribe to the Evening Gazette"]
    assert groups(qclust.cluster([text + tails[row % 2] for row, text in enumerate(JAGUAR)], query="jaguar")) == GROUPS


def test_a_greeting_that_every_topic_has_is_no_label_or_term():
    docs = [f"{['Dear helpdesk', 'Morning folks'][row % 2]},\n{text} {row}" for row, text in enumerate(JAGUAR * 5)]
    shown = " ".join(text for found in qclust.cluster(docs).walk() for text in [found.label, *found.terms])
    assert "helpdesk" not in shown.lower()
    assert "folks" not in shown.lower()


def test_a_threshold_lifts_the_usual_limit_on_clusters():
    docs = [f"kind{letter}{letter} {filler}" for letter in "abcdefghijklmnopqrstuvwxyz" for filler in ("the", "of")]
    assert len(qclust.cluster(docs, threshold=0.01).clusters) == 26


@pytest.mark.parametrize(
    "subjects",
    [
        ("login", "PDF", "search", "download"),
        ("F-35", "737-800", "401(k)"),
        ("W-2", "401(k)"),
        ("802.11", "F-35"),
        ("Windows 10", "Windows 11"),
        ("mayor", "sheriff"),
    ],
)
def test_web_words_codes_and_versions_make_topics(subjects):
    frames = ["{}: it is here", "About the {}", "More on {}, again", "{} (and how)", "Why not the {}?"]
    tree = qclust.cluster([frame.format(subject) for subject in subjects for frame in frames])
    assert {found.label.lower(): sorted(found.members) for found in tree.clusters} == {
        subject.lower(): list(range(5 * number, 5 * number + 5)) for number, subject in enumerate(subjects)
    }


def jargon(count, seed):
    """Texts of made-up words, which have nothing to do with each other."""
    rng = random.Random(seed)
    return [" ".join("".join(rng.choices("abdegiklmnoprstu", k=7)) for _ in range(12)) for _ in range(count)]


def test_a_threshold_of_zero_groups_only_copies_however_long_the_list():
    docs = jargon(3_000, 0)
    assert groups(qclust.cluster([*docs, docs[7].upper(), docs[2_900] + "."], threshold=0)) in (
        [{7, 3_000}, {2_900, 3_001}],
        [{2_900, 3_001}, {7, 3_000}],
    )


def test_strays_outside_the_linked_sample_join_no_topic():
    rng, topics = random.Random(0), [WORDS[name].split() for name in ("food", "space")]
    docs = [" ".join(rng.sample(topics[row % 2], 6)) for row in range(1_000)]
    strays = ["Plumbers fix leaks", "Mortgage brokers merge", "Knitting a woollen scarf", "Tabby kittens purring"]
    tree = qclust.cluster(docs + strays)
    assert (len(tree.clusters), tree.other) == (2, [1_000, 1_001, 1_002, 1_003])


def test_one_more_document_leaves_the_linked_sample_as_it_was():
    def sample(docs):
        return set(read_corpus([{"text": doc} for doc in docs], qclust.Options(), None, None).texts[:FEWEST_LINKED])

    first, *rest = jargon(2_000, 1)
    assert len(sample(rest) - sample([first, *rest])) <= 1


def test_a_learned_threshold_gives_the_groups_that_it_was_scored_on_in_a_long_list():
    docs = jargon(1_800, 2)
    copies = [doc.rpartition(" ")[0] for doc in docs[:20]]
    threshold = qclust.learn_threshold(docs + copies, [*range(40), *[None] * 1_760, *range(20)])
    found = groups(qclust.cluster(docs + copies, threshold=threshold))
    labelled = [group & {*range(40), *range(1_800, 1_820)} for group in found]
    assert sorted(sorted(group) for group in labelled if len(group) > 1) == [[row, 1_800 + row] for row in range(20)]


def test_mails_group_by_subject_and_not_by_signature():
    signatures = [
        "Sarah Johnson\nAccount Manager, Acme",
        "Mike Chen\nHead of Operations\nGlobex",
        "Priya Patel\nInitech",
    ]
    mails = [f"Hello,\n\n{text}.\n\nRegards,\n{signatures[row % 3]}" for row, text in enumerate(JAGUAR)]
    assert groups(qclust.cluster(mails, query="jaguar")) == GROUPS


def test_the_last_item_of_a_list_is_no_sites_name():
    tags = ["moon", "night", "lens", "dome", "boots", "cup", "coach", "derby"]
    assert sorted(labels([{"tags": [tag, ["astronomy", "football"][row // 4]]} for row, tag in enumerate(tags)])) == [
        "Astronomy",
        "Football",
    ]


def test_copies_do_not_make_a_field_a_category():
    docs = [{"subject": word, "body": text} for word, text in zip(WORDS["law"].split(), JAGUAR, strict=True)]
    assert qclust.cluster(docs + docs[:1] * 40).fields == qclust.cluster(docs).fields == ["body", "subject"]


@pytest.mark.parametrize("metric", ["cosine", "qgram"])
def test_max_clusters_keeps_those_with_the_most_documents(metric):
    lines = ["disk full on server"] * 100 + ["user alice logged in", "user alice logged in ok"]
    assert groups(qclust.cluster(lines, metric=metric, max_clusters=1)) == [set(range(100))]


def test_a_nested_array_is_a_vector():
    docs = [{"text": text, "in": {"v": np.array([1.0, 9.0 * (row % 2)])}} for row, text in enumerate(CATS)]
    assert sorted(map(sorted, groups(qclust.cluster(docs, vector_field="in.v")))) == [[0, 2], [1, 3]]

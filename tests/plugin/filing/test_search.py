"""Searching with a profile."""

import qclust
from support.filing import DOCS, Profile, counter, ok
from support.searching import JAGUAR, every_bucket, refusal, selected, tree

LEARNINGS = "qclust_profile_learnings_total"


def folders(result):
    return {bucket["folder"]: bucket for bucket in every_bucket(result) if "folder" in bucket}


def test_buckets_take_the_users_folders_on_any_index(taught, corpus, engine, make_index):
    for index in corpus, make_index(DOCS[30:]):
        found = folders(tree(taught.sidecar, index, {"profile": taught.name}, query=JAGUAR))
        assert found["garage"]["label"] == "garage" and {"sport", "nature/big cats"} <= found.keys()
        assert {hit["_source"]["topic"] for hit in selected(engine, index, found["garage"])} == {"car"}


def test_the_next_search_on_another_sidecar_shows_a_change_and_only_a_change_is_learned(
    profile, corpus, start_sidecar, profile_index
):
    other = start_sidecar("--profile-index", profile_index, "--clusterings", "2")

    def search():
        return folders(tree(other, corpus, {"profile": profile.name})).keys()

    profile.taught(corpus)
    assert "garage" in search()
    profile.file("garage", corpus, 0)  # where it already is
    assert "garage" in search() and counter(other, LEARNINGS) == 1
    profile.post("move_folder", folder="garage", to="motors")
    assert search() & {"garage", "motors"} == {"motors"} and counter(other, LEARNINGS) == 2


def test_a_cluster_can_be_saved_as_a_folder(profile, corpus):
    bucket = tree(profile.sidecar, corpus)["buckets"][0]
    assert profile.post("file", folder="kept", index=corpus, filter=bucket["filter"]) == {"filed": bucket["doc_count"]}
    assert folders(tree(profile.sidecar, corpus, {"profile": profile.name}))["kept"]["doc_count"] >= bucket["doc_count"]


def test_a_filing_holds_when_the_search_returns_other_text(profile, corpus, engine):
    profile.taught(corpus).file("garage", corpus, 31)  # a cat
    found = folders(tree(profile.sidecar, corpus, {"profile": profile.name, "fields": ["text"]}))
    assert "31" in {hit["_id"] for hit in selected(engine, corpus, found["garage"])}


def test_a_kept_threshold_is_used_with_its_metric(profile, corpus):
    profile.post("threshold", threshold=0.3, metric="qgram")
    kept, given, automatic = (
        tree(profile.sidecar, corpus, {"metric": "qgram", **options})
        for options in ({"profile": profile.name}, {"threshold": 0.3}, {})
    )
    assert kept == given != automatic


def test_the_cluster_route_gives_the_librarys_tree(taught):
    library = qclust.Profile.from_bytes(taught.request("GET", "/_export").body)
    served = ok(taught.sidecar.request("POST", "/_qclust/cluster", {"docs": DOCS[20:], "profile": taught.name}))
    assert served == qclust.cluster(DOCS[20:], profile=library).to_dict()
    assert "garage" in {cluster["folder"] for cluster in served["clusters"]}


def test_an_unknown_profile_is_a_bad_option(filing_sidecar, corpus):
    for name, words in (Profile(filing_sidecar).name, "You have no profile"), ("A.b", "lower-case"):
        assert words in refusal(filing_sidecar, f"/{corpus}/_search", {"aggs": {"t": {"qclust": {"profile": name}}}})


def test_scope_all_carries_folders_to_every_match(taught, corpus, engine):
    result = tree(taught.sidecar, corpus, {"profile": taught.name, "scope": "all", "sample_size": 60}, query=JAGUAR)
    assert (result["sampled"], result["total"]) == (60, 90)
    for bucket in [*result["buckets"], result["other"]]:
        assert len(selected(engine, corpus, bucket)) == bucket["doc_count"]
    for folder, topic in ("garage", "car"), ("sport", "team"):
        assert [hit["_source"]["topic"] for hit in selected(engine, corpus, folders(result)[folder])] == [topic] * 30

import random
from string import ascii_lowercase

import numpy as np
import pytest

import qclust
from support.frames import NA

SPELLINGS = [
    "R. Okafor and M. Lindqvist. Sparse grids for tidal forecasting. Journal of Coastal Models, 12(3):45-67, 1998.",
    "Okafor, R., & Lindqvist, M. (1998). Sparse Grids for Tidal Forecasting. J. Coastal Models 12, 45–67.",
    "Rita Okafor, Mats Lindqvist: Sparse grids for tidal forcasting. Journal of Coastal Models (1998)",
    "OKAFOR R, LINDQVIST M. SPARSE GRIDS FOR TIDAL FORECASTING. J COAST MODELS 1998;12:45-67",
    'R. Okafor et al., "Sparse grids for tidal forecasting," Journal of Coastal Models, vol. 12, pp. 45-67, 1998',
]
SUBJECTS = """wave spectra, sediment transport, harbour resonance, storm surges, salt marsh growth, buoy calibration,
dune erosion, estuary mixing, rip currents, sea ice drift, oil slick tracking, reef acoustics, delta subsidence,
kelp canopy drag, ship wakes, lagoon flushing, cliff retreat, plankton blooms, tsunami warning, dredging plans"""
OPENINGS = ["A survey of", "Learning", "Fast", "On the cost of", "Notes on"]
TITLES = [f"{OPENINGS[n % 5]} {subject.strip()}" for n, subject in enumerate(SUBJECTS.split(","))]
PAPERS = [f"R. Okafor. {title}. Journal of Coastal Models, {1990 + n // 2}." for n, title in enumerate(TITLES)]


def groups(docs, metric="qgram", **options):
    return sorted(sorted(cluster.members) for cluster in qclust.cluster(docs, metric=metric, **options).clusters)


def test_five_spellings_alone_are_one_group():
    assert groups(SPELLINGS) == [[0, 1, 2, 3, 4]]


def test_twenty_papers_by_one_author_stay_apart():
    assert groups(PAPERS) == []
    assert groups(SPELLINGS + PAPERS) == [[0, 1, 2, 3, 4]]


@pytest.mark.parametrize("fielded", [False, True])
def test_papers_stay_apart_when_a_shared_template_is_most_of_each(fielded):
    venue = "In Proceedings of the International Conference on Coastal Models"
    docs = [{"by": "Okafor, Rita and Lindqvist, Mats", "title": title, "in": venue} for title in SUBJECTS.split(",")]
    assert groups(docs if fielded else [". ".join(doc.values()) for doc in docs]) == []


def test_a_flood_of_copies_does_not_make_their_grams_look_common():
    flood = [f"{spelling} [{number}]" for number in range(20) for spelling in SPELLINGS]
    assert groups(flood + PAPERS[:3]) == [list(range(100))]


def test_a_field_that_copies_agree_on_tells_lookalikes_apart_but_forgives_a_slip():
    def paper(title, year, venue):
        return {"title": title, "author": "Rita Okafor", "year": year, "venue": venue}

    docs = [paper(title, 1980 + n, venue) for n, title in enumerate(TITLES) for venue in ("JCM", "J. C. M.")]
    docs += [paper(TITLES[0], 2015, "JCM"), paper(TITLES[1].replace("port", "prot"), 1981, "JCM")]
    found = groups(docs)
    assert [0, 1] in found
    assert [2, 3, 41] in found


def test_a_looser_threshold_gives_broad_groups_with_the_duplicates_inside():
    other = [SPELLINGS[0].replace("Sparse grids for tidal forecasting", "Why breakwaters crumble in winter gales")] * 2
    other = [text.replace("12(3):45-67, 1998", "2004") for text in other]
    tree = qclust.cluster([*SPELLINGS, *other, "Quick zebras vex my dog"], metric="qgram", threshold=0.85)
    [broad] = tree.clusters
    assert [sorted(child.members) for child in broad.children] == [[0, 1, 2, 3, 4], [5, 6]]
    assert tree.other == [7]

    [broad] = qclust.cluster([*SPELLINGS, other[0]], metric="qgram", threshold=0.85).clusters
    assert [sorted(child.members) for child in broad.children] == [[0, 1, 2, 3, 4]]


@pytest.mark.parametrize(("linkage", "expected"), [("single", [[0, 1, 2]]), ("complete", [[0, 1]])])
def test_linkage(linkage, expected):
    assert groups([{"x": 10}, {"x": 12}, {"x": 15}], "euclidean", linkage=linkage, threshold=4) == expected


def test_row_ids_and_timestamps_are_left_out_unless_asked_for():
    docs = [
        {"id": n * 7, "no": n + 1, "seen": f"2024-05-0{n + 1}T10:00:0{n}Z", "born": "1970-01-02", "name": "Ada"}
        | {"shop_id": 5, "order_id": 90 + n, "qclust": {"mine": "x"}}
        for n in range(5)
    ]
    assert qclust.cluster(docs, metric="qgram").fields == ["name", "born", "shop_id"]
    assert len(qclust.cluster(docs, metric="qgram_plain").fields) == 7
    assert qclust.cluster(docs, metric="qgram", fields=["id"]).fields == ["id"]


def test_with_masking_all_numbers_are_alike_and_no_word_is():
    users = ["root", "admin", "oracle", "guest", "deploy", "webmaster"]
    lines = [f"Invalid user {user} from 10.0.{n}.{n * 37}" for n, user in enumerate(users)]
    lines += [f"Worker {n} {verb} job {n * 48271:x}" for verb in ("started", "finished") for n in (3, 1045)]
    assert groups(lines, mask_digits=True) == [[6, 7], [8, 9]]


def test_links_to_one_site_are_told_apart_by_their_pages():
    pages = [f"https://en.wikipedia.org/wiki/{page}" for page in ("Tide", "Estuary", "Tide", "Reef")]
    assert groups([*pages, "https://www.example.org/", "example.org"]) == [[0, 2], [4, 5]]


def test_more_fields_than_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr("qclust.fields.MAX_CELLS", 50)
    with pytest.raises(qclust.InputError, match="10 records can have 5 fields at most"):
        groups([{f"key {n}": "x"} for n in range(10)])


def test_stop_words_are_not_compared():
    names = ["Acme Incorporated", "Acme", "Apex Incorporated"]
    assert groups(names, stop_words=["incorporated"]) == [[0, 1]]


def test_the_label_is_the_most_typical_member():
    [cluster] = qclust.cluster(SPELLINGS, metric="qgram", query="tidal").clusters
    assert cluster.label == SPELLINGS[cluster.members[0]]
    assert cluster.likeness[0] == 1 > max(cluster.likeness[1:])
    assert "sparse" in cluster.terms
    assert "tidal" not in cluster.terms


@pytest.mark.parametrize("options", [{}, {"threshold": 0.5}])
@pytest.mark.parametrize("towns", [["Leeds"] * 3, ["Leeds", "", "Leeds"]])
def test_the_label_is_the_commonest_spelling(towns, options):
    names = ["Ahmed Rossi", "Ahmed Rossi", "Ahmed Ross"]
    docs = [{"name": name, "phone": "0113 496 0123", "town": town} for name, town in zip(names, towns, strict=True)]
    [cluster] = qclust.cluster(docs, metric="qgram", **options).clusters
    assert cluster.label.startswith("Ahmed Rossi · ")


def test_labels_from_a_field_are_its_commonest_value_and_are_told_apart():
    docs = [{"title": title, "by": by} for title in TITLES[:2] for by in ("Okafor", "Okafor", "R. Okafor")]
    options = {"metric": "qgram", "fields": ["title"], "label_field": "by"}
    first, second = (cluster.label for cluster in qclust.cluster(docs, **options).clusters)
    assert first == "Okafor"
    assert second.startswith("Okafor (")
    assert qclust.cluster(docs, blocked_labels=["ok*"], **options).clusters[0].label == "R. Okafor"


@pytest.mark.parametrize("count", [5, 20])
def test_values_that_the_whole_list_shares_do_not_make_it_one_group(count):
    names = [subject.strip() for subject in SUBJECTS.split(",")][:count]
    shared = {"country": "United Kingdom of Great Britain", "status": "active", "since": "2020-01-01"}
    assert groups([{"name": name} | shared for name in [*names, "wave spektra"]]) == [[0, count]]


def test_a_data_frames_values_read_as_plain_ones():
    plain = {"name": "Acme", "tags": ["a", "b"], "n": 3, "open": True, "note": None}
    framed = {"name": "Acme", "tags": np.array(["a", "b"]), "n": np.float32(3), "open": np.True_, "note": NA}
    assert groups([plain, framed], "levenshtein", threshold=0) == [[0, 1]]


def test_sharing_a_few_categories_does_not_make_records_copies():
    draw = random.Random(0)
    countries, plans = ["United Kingdom"] * 9 + ["Ireland"], ["Enterprise yearly"] * 9 + ["Free"]
    names = ["".join(draw.choices(ascii_lowercase, k=9)) for _ in range(300)]
    docs = [{"name": name, "country": draw.choice(countries), "plan": draw.choice(plans)} for name in names]
    assert groups([*docs, docs[0] | {"name": f"{names[0]}e"}]) == [[0, 300]]

"""The explorer's routes, without a browser."""

import gzip

import pytest

from support.workbooks import cells_of

CLUSTER = {"label": "A", "terms": [], "members": [0], "likeness": []}


def export_of(*clusters, other=(), **more):
    return {"docs": ["one", "two"], "tree": {"clusters": clusters, "other": other, "fields": ["text"]}} | more


def test_the_page_has_a_strict_policy(sidecar):
    policy = sidecar.request("GET", "/_qclust/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert sidecar.request("GET", "/_qclust/static/../routes.py").status == 404


def test_a_file_is_read_clustered_and_exported(sidecar):
    data = b"name;town\nAcme Tools;Leith\n\nAcme Tools.;Leith\nZenith Opticians;Cardiff\n"
    table = sidecar.request("POST", "/_qclust/read?name=shops.csv.gz", gzip.compress(data)).json()
    assert (table["columns"], table["numbers"]) == (["name", "town"], [2, 4, 5])
    tree = sidecar.request("POST", "/_qclust/cluster", {"docs": table["docs"], "metric": "qgram"}).json()
    exported = sidecar.request("POST", "/_qclust/export", {"docs": table["docs"], "tree": tree})
    lines = exported.body.decode("utf-8-sig").splitlines()
    assert (lines[0], lines[3]) == ("name,town,cluster,likeness,group", "Zenith Opticians,Cardiff,,,2")


def test_what_was_assumed_is_told_and_can_be_overruled(sidecar):
    data = "Shops\n\nname;staff\nCafé Noir;3\nAcme;4\n".encode("cp1252")
    layout = sidecar.request("POST", "/_qclust/read?name=a.csv", data).json()["layout"]
    assert (layout["encoding"], layout["separator"], layout["header_row"]) == ("cp1252", ";", 3)
    table = sidecar.request("POST", "/_qclust/read?separator=none&header_row=4", data).json()
    assert table["docs"] == [{"Café Noir;3": "Acme;4"}]


def test_a_workbook_is_exported_with_its_blank_rows(sidecar):
    body = export_of(CLUSTER | {"label": "=A1"}, blanks=[[1, 1]])
    response = sidecar.request("POST", "/_qclust/export?format=xlsx", body)
    assert response.headers["Content-Disposition"].endswith("clusters.xlsx")
    rows = [[cell.value for cell in row] for row in cells_of(response.body)]
    assert rows == [["text", "cluster", "group"], ["one", "=A1", 1], [None, None, None], ["two", None, 2]]


def test_what_json_cant_hold_is_mended(sidecar):
    table = sidecar.request("POST", "/_qclust/read", b'[{"text": "a\\ud800", "n": NaN}]').json()
    assert table["docs"][0]["text"] in ("a?", "a\ufffd")
    assert table["docs"][0]["n"] is None


@pytest.mark.parametrize(
    ("target", "body", "message"),
    [
        ("read", b"", "empty"),
        ("read?name=a.log", b"line\n" * 10_001, "at most 10,000"),
        ("read", gzip.compress(b" " * (101 << 20), 1), "holds more than"),
        ("read?input=xml", b"a", "Give one of"),
        ("read?heder=true", b"a", "heder"),
        ("export?format=pdf", export_of(), "Give one of"),
        ("export", {"docs": []}, "[tree]"),
        ("export", export_of(ids=["1"]), "one for each"),
        ("export", export_of(separator='"'), "separator"),
        ("export", export_of(blanks=[[0, 10**12]]), "Remove blank rows"),
        ("export", export_of(other=[2]), "not a tree of these"),
        ("export", export_of(CLUSTER, CLUSTER), "not a tree of these"),
        ("export", export_of(CLUSTER | {"children": [CLUSTER | {"members": [1]}]}), "not a tree of these"),
        ("export", export_of(CLUSTER | {"likeness": [1, 1]}), "[likeness]"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_a_400_that_names_the_cause(sidecar, target, body, message):
    response = sidecar.request("POST", f"/_qclust/{target}", body)
    assert response.status == 400
    assert message in response.json()["error"]["reason"]


def test_rows_that_the_tree_does_not_list_are_exported_in_no_cluster(sidecar):
    exported = sidecar.request("POST", "/_qclust/export", export_of(CLUSTER | {"members": [1]}))
    assert exported.body.decode("utf-8-sig").splitlines() == ["text,cluster,group", "one,,1", "two,A,2"]

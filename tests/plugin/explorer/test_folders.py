"""Filing in the browser."""

import uuid

import pytest
from playwright.sync_api import expect

NAME = "<img src=x onerror=alert(1)> =1+1"


@pytest.fixture
def profile(sidecar):
    name = f"test-{uuid.uuid4().hex[:8]}"
    yield name
    sidecar.request("DELETE", f"/_qclust/profiles/{name}")


def file_into(explorer, folder, profile):
    dialog = explorer.page.get_by_role("dialog")
    dialog.get_by_label("Folder").first.fill(folder)
    dialog.get_by_label("Profile").fill(profile)
    explorer.click("File")
    expect(dialog).to_be_hidden()
    explorer.settled()


def test_a_filed_cluster_takes_the_folders_name(explorer, index, profile):
    page = explorer.open(index=index, q="jaguar").page
    explorer.click(explorer.clusters.first)
    explorer.click("File this cluster…")
    file_into(explorer, NAME, profile)
    known = page.locator(".facet.known .name")
    expect(known).to_have_text([NAME])
    expect(page.locator(".tile.known .name")).to_have_text([NAME])
    assert explorer.counts()[NAME] == 30
    assert "<img" not in explorer.export("HTML report")

    explorer.click(page.get_by_label("Folders").get_by_role("button"))
    page.get_by_role("dialog").get_by_label("Name").fill("Mine")
    explorer.click("Rename")
    expect(known).to_have_text(["Mine"])
    page.get_by_label("Folders").get_by_role("combobox").select_option("")
    expect(known).to_have_count(0)


def test_ticked_hits_are_filed_and_a_folder_can_be_deleted(explorer, sidecar, index, profile):
    page = explorer.open(index=index).page
    ids = []
    for hit in explorer.hits.all()[1:3]:
        hit.get_by_role("checkbox").check()
        ids.append(hit.locator(".place").text_content())
    explorer.click("File 2 hits…")
    file_into(explorer, "to read/soon", profile)
    filings = sidecar.request("GET", f"/_qclust/profiles/{profile}/_filings").json()["filings"]
    assert {filing["_id"]: filing["folder"] for filing in filings} == dict.fromkeys(ids, "to read/soon")
    folders = page.get_by_label("Folders").get_by_role("button")
    expect(folders).to_have_text(["to read2", "soon2"])

    explorer.click(folders.first)
    explorer.click("Delete this folder…")
    explorer.click("Delete")
    expect(folders).to_have_count(0)


def test_hits_filed_from_a_filtered_alias_bring_only_its_texts(explorer, engine, sidecar, index, profile):
    alias = f"{index}-cats"
    engine.request("PUT", f"/{index}/_alias/{alias}", {"filter": {"term": {"topic": "cat"}}})
    explorer.open(index=alias).hits.first.get_by_role("checkbox").check()
    explorer.click("File 1 hit…")
    file_into(explorer, "kept", profile)
    export = sidecar.request("GET", f"/_qclust/profiles/{profile}/_export").json()
    assert sorted(int(address["_id"]) for address in export["addresses"]) == list(range(1, 90, 3))
    engine.request("DELETE", f"/{index}/_alias/{alias}")


def test_on_a_phone_the_folders_leave_room_for_the_hits(new_explorer, sidecar, index, profile):
    for number in range(8):
        filing = {"folder": f"Shelf {number}", "docs": [{"_index": index, "_id": str(number)}]}
        assert sidecar.request("POST", f"/_qclust/profiles/{profile}/_file", filing).status == 200
    explorer = new_explorer(viewport={"width": 375, "height": 720}).open(index=index, profile=profile)
    folders = explorer.page.get_by_label("Folders")
    expect(explorer.hits.first).to_be_in_viewport(ratio=0.5)
    folders.get_by_text("8 folders").click()
    explorer.click(explorer.clusters.first)
    expect(folders.get_by_role("button")).to_have_count(8)

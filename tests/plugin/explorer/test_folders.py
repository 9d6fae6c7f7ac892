"""Filing in the browser."""

import re
import threading

import pytest
from playwright.sync_api import expect

from support.double import elasticsearch_double
from support.filing import Profile

NAME = "<img src=x onerror=alert(1)> =1+1"
CARS = range(0, 90, 3)
CUT = {"status": 502, "json": {"error": {"type": "engine_disconnected_exception", "reason": "ProtocolError"}}}


@pytest.fixture
def profile(sidecar):
    profile = Profile(sidecar)
    yield profile
    profile.request("DELETE")


@pytest.fixture
def shelved(explorer, index, profile):
    """A profile with three folders, which the explorer shows."""
    for folder, ids in {"Cars": CARS[:4], "Cars/Coupes": CARS[4:6], "Cats": (1, 4, 7)}.items():
        profile.file(folder, index, *ids)
    explorer.page.clock.install()
    explorer.open(index=index, profile=profile.name)
    return profile


def confirm(explorer, action):
    explorer.dialog.get_by_role("button", name=action, exact=True).click()
    expect(explorer.dialog).to_be_hidden()
    explorer.settled()


def file_into(explorer, folder, profile):
    explorer.dialog.get_by_label("Folder").first.fill(folder)
    explorer.dialog.get_by_label("Profile").fill(profile.name)
    confirm(explorer, "File")


def undo(explorer):
    explorer.page.get_by_label("Folders").get_by_role("button", name="Undo").click()
    expect(explorer.toast).to_contain_text("Undone")
    explorer.settled()


def open_folder(explorer, name):
    explorer.click(explorer.page.get_by_label("Folders").get_by_role("link", name=name))


def start_deleting_cats(explorer):
    open_folder(explorer, "Cats")
    explorer.click("Delete…")
    expect(explorer.dialog).to_contain_text("unfiles 3 documents")
    return explorer.dialog.get_by_role("button", name="Delete")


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

    open_folder(explorer, NAME)
    explorer.click("Rename or move…")
    page.get_by_role("dialog").get_by_label("Name").fill("Mine")
    confirm(explorer, "Rename")
    expect(known).to_have_text(["Mine"])
    page.get_by_label("Folders").get_by_role("combobox").select_option("")
    expect(known).to_have_count(0)


def test_ticks_outlast_a_change_of_cluster_and_a_first_filing_can_be_undone(explorer, index, profile):
    page, ids = explorer.open(index=index).page, []
    for cluster in explorer.clusters.all()[:2]:
        explorer.click(cluster)
        explorer.hits.first.get_by_role("checkbox").check()
        ids.append(explorer.hits.first.locator(".place").text_content())
    explorer.click(explorer.clusters.first)
    expect(explorer.hits.first.get_by_role("checkbox")).to_be_checked()
    explorer.click("File 2 hits…")
    file_into(explorer, "to read/soon", profile)
    assert profile.places() == dict.fromkeys(ids, "to read/soon")
    expect(page.get_by_label("Folders").get_by_role("link")).to_have_text(["to read2", "soon2"])
    expect(page.locator("#ticked")).to_be_empty()
    undo(explorer)
    assert profile.request("GET").status == 404


def test_a_folder_opens_and_a_hit_is_marked_and_can_be_unfiled(explorer, shelved):
    before = shelved.places()
    explorer.click(explorer.clusters.filter(has_text="Cats"))
    explorer.click("Show more (20 of 30)")
    expect(explorer.hits.filter(has_text="Filed in Cats")).to_have_count(3)
    expect(explorer.hits.filter(has_text="Guessed: Cats")).to_have_count(27)

    open_folder(explorer, "Cars")
    expect(explorer.hits.locator(".filed")).to_have_text(["Filed in Cars"] * 4 + ["Filed in Cars/Coupes"] * 2)
    explorer.click(explorer.hits.first.get_by_role("button", name="Unfile"))
    confirm(explorer, "Unfile")
    expect(explorer.hits).to_have_count(5)
    assert before.keys() - shelved.places().keys() == {"0"}
    undo(explorer)
    assert shelved.places() == before


def test_filing_a_cluster_spares_its_subfolders_and_says_what_it_takes_from_others(explorer, shelved):
    before = shelved.places()
    explorer.click(explorer.clusters.filter(has_text="Cars"))
    explorer.click("File this cluster…")
    expect(explorer.dialog).to_contain_text("6 hits already in “Cars” or its subfolders will stay")
    confirm(explorer, "File")
    assert shelved.places() == dict.fromkeys(map(str, CARS), "Cars") | before
    undo(explorer)

    explorer.click(explorer.clusters.filter(has_text="Cats"))
    explorer.click("File this cluster…")
    explorer.dialog.get_by_label("Folder").first.fill("Pets")
    expect(explorer.dialog).to_contain_text("3 documents will leave “Cats”, which is then empty and disappears.")
    confirm(explorer, "File")
    undo(explorer)
    assert shelved.places() == before


@pytest.mark.parametrize(("typed", "action", "path"), [(" Cars", "Merge", "Cars"), ("Cars/", "Move", "Cars/Cats")])
def test_a_merge_is_called_one_and_a_slash_moves(explorer, shelved, typed, action, path):
    before = shelved.places()
    open_folder(explorer, "Cats")
    explorer.click("Rename or move…")
    explorer.dialog.get_by_label("Name").fill(typed)
    expect(explorer.dialog).to_contain_text(f"3 documents will move to “{path}”")
    confirm(explorer, action)
    assert shelved.places() == before | dict.fromkeys("147", path)
    undo(explorer)
    assert shelved.places() == before


def test_neither_a_change_nor_its_undoing_overrides_another_tab(explorer, index, shelved):
    delete = start_deleting_cats(explorer)
    shelved.file("Cats", index, 10, 13)
    delete.click()
    expect(explorer.dialog).to_contain_text(re.compile("unfiles 5 documents.*have been changed"))
    assert len(shelved.places()) == 11
    confirm(explorer, "Delete")

    shelved.file("Teams", index, 2)
    explorer.toast.get_by_role("button", name="Undo").click()
    expect(explorer.toast).to_contain_text("could not be undone")
    assert set(shelved.places().values()) == {"Cars", "Cars/Coupes", "Teams"}
    explorer.forgive_refusals()


def test_a_silent_engine_is_given_up_on_and_the_change_can_be_tried_again(explorer, shelved):
    delete, next_held = start_deleting_cats(explorer), explorer.hold("**/_delete_folder?*")
    delete.click()
    next_held()
    explorer.page.clock.fast_forward(61_000)
    expect(explorer.dialog).to_contain_text("no answer in 60 seconds. So far, nothing has been saved.")
    delete.click()
    next_held().continue_()
    expect(explorer.toast).to_contain_text("Deleted “Cats”")


@pytest.mark.parametrize("cut", [lambda route: route.fulfill(**CUT), lambda route: route.abort()], ids=["engine", "us"])
def test_a_change_that_was_saved_before_a_cut_counts_as_made(explorer, shelved, cut):
    before, delete, next_held = shelved.places(), start_deleting_cats(explorer), explorer.hold("**/_delete_folder?*")
    delete.click()
    route = next_held()
    assert route.fetch().ok
    cut(route)
    expect(explorer.toast).to_contain_text("Deleted “Cats”")
    undo(explorer)
    assert shelved.places() == before
    explorer.forgive_refusals()


def test_a_cut_that_lasts_is_not_called_a_failure(new_explorer, start_sidecar, engine, index, shelved):
    before, is_cut = shelved.places(), threading.Event()

    def cutting(request, proceed):
        reply = proceed()
        if "_delete_by_query" in request.parts:
            is_cut.set()
        if is_cut.is_set():
            raise ConnectionResetError
        return reply

    with elasticsearch_double(engine, variants=[cutting]) as double:
        explorer = new_explorer(start_sidecar(upstream=double).url).open(index=index, profile=shelved.name)
        start_deleting_cats(explorer).click()
        expect(explorer.dialog).to_contain_text("was cut. The change may or may not have been saved.")
        double.variants.clear()
        confirm(explorer, "Check again")
        expect(explorer.toast).to_contain_text("Deleted “Cats”")
        undo(explorer)
    assert shelved.places() == before
    explorer.forgive_refusals()


@pytest.mark.parametrize("slow", ["**/_export", "**/_delete_folder?*"], ids=["before it is sent", "after"])
def test_cancelling_a_slow_change_leaves_the_folders_as_they_were(explorer, shelved, slow):
    before, delete, next_held = shelved.places(), start_deleting_cats(explorer), explorer.hold(slow)
    delete.click()
    route = next_held()
    explorer.click("Cancel")
    route.continue_()
    expect(explorer.toast).to_contain_text("Cancelled.")
    assert shelved.places() == before


def test_the_profile_is_remembered_and_can_be_deleted_and_brought_back(explorer, index, shelved):
    shelved.post("bind", index=index)
    before, chooser = shelved.get(), explorer.page.get_by_label("Folders").get_by_role("combobox")
    explorer.open(index=index)
    chooser.select_option(shelved.name)
    explorer.open(index=index)
    expect(chooser).to_have_value(shelved.name)

    explorer.click("Delete profile…")
    expect(explorer.dialog).to_contain_text(f"New documents in {index} will no longer be filed")
    confirm(explorer, "Delete")
    assert shelved.request("GET").status == 404
    undo(explorer)
    assert shelved.get() | {"version": ""} == before | {"version": ""}


def test_a_counted_cluster_is_filed_whole(explorer, index, profile):
    explorer.open(index=index, scope="all", sample=50).click(explorer.clusters.first)
    count = next(iter(explorer.counts().values()))
    explorer.click("File this cluster…")
    file_into(explorer, "all", profile)
    assert len(profile.places()) == count >= 30


def test_hits_filed_from_a_filtered_alias_bring_only_its_texts(explorer, engine, index, profile):
    alias = f"{index}-cats"
    engine.request("PUT", f"/{index}/_alias/{alias}", {"filter": {"term": {"topic": "cat"}}})
    explorer.open(index=alias).hits.first.get_by_role("checkbox").check()
    explorer.click("File 1 hit…")
    file_into(explorer, "kept", profile)
    export = profile.get("/_export")
    assert sorted(int(address["_id"]) for address in export["addresses"]) == list(range(1, 90, 3))
    engine.request("DELETE", f"/{index}/_alias/{alias}")


def test_on_a_phone_the_folders_leave_room_for_the_hits(new_explorer, index, profile):
    for number in range(8):
        profile.file(f"Shelf {number}", index, number)
    explorer = new_explorer(viewport={"width": 375, "height": 720}).open(index=index, profile=profile.name)
    folders = explorer.page.get_by_label("Folders")
    expect(explorer.hits.first).to_be_in_viewport(ratio=0.5)
    folders.get_by_text("8 folders").click()
    explorer.click(explorer.clusters.first)
    expect(folders.get_by_role("link")).to_have_count(8)


def test_a_phone_on_its_side_shows_what_will_move(explorer, shelved):
    explorer.page.set_viewport_size({"width": 667, "height": 375})
    explorer.click(explorer.clusters.filter(has_text="Cats"))
    explorer.click("File this cluster…")
    explorer.dialog.get_by_label("Folder").first.fill("Pets")
    expect(explorer.dialog.get_by_text("will leave “Cats”")).to_be_in_viewport(ratio=1)


def test_the_topics_on_show_can_be_kept(explorer, index, profile):
    explorer.open(index=index, q="NOT topic:team", sample=50).click("Keep these topics…")
    sizes = sorted(explorer.counts().values())
    explorer.dialog.get_by_label("Profile").fill(profile.name)
    confirm(explorer, "Keep")
    kept = profile.get()
    assert kept["kept"]
    assert sorted(folder["filings"] for folder in kept["folders"]) == sizes
    expect(explorer.page.locator('.facet.known[aria-level="1"]')).to_have_count(2)
    undo(explorer)
    assert profile.request("GET").status == 404

"""When there is no tree to show, and the places where the page must also work."""

from http.server import BaseHTTPRequestHandler

import pytest
from playwright.sync_api import expect

from support.double import User, elasticsearch_double, password
from support.http import serving


def test_a_bare_address_opens_the_only_index_or_asks_for_one(explorer, index):
    def listing(*names):
        explorer.page.route(
            "**/_resolve/index/*", lambda route: route.fulfill(json={"indices": [{"name": n} for n in names]})
        )

    listing(index, "another")
    expect(explorer.open().blank).to_contain_text("Choose an index")
    listing(index, ".hidden")
    expect(explorer.open().title).to_have_text(f"All of {index}")


def test_no_hits_and_an_empty_index(explorer, index, make_index):
    expect(explorer.open(index=index, q="zebra").blank).to_contain_text("matches “zebra”")
    explorer.click("Show everything")
    expect(explorer.hits).to_have_count(20)
    expect(explorer.open(index=make_index()).blank).to_contain_text("has no documents")
    expect(explorer.open(index=make_index(), q="title:zebra OR x").blank).to_contain_text("has no documents")
    expect(explorer.open(index=f"{index}-none*", q="zebra").blank).to_contain_text("No index, alias or data stream")


def test_an_error_gives_its_reason_and_a_way_on(explorer, index):
    expect(explorer.open(index=f"{index}-gone").blank).to_contain_text(f"matches “{index}-gone”")
    expect(explorer.open(index="..").blank).to_contain_text("not a valid name")
    expect(explorer.open(index=index, field="titel").blank).to_contain_text("[titel]")
    explorer.click("Reset the options")
    expect(explorer.hits).to_have_count(20)

    explorer.page.route("**/_search", lambda route: route.abort(), times=1)
    explorer.search("jaguar")
    expect(explorer.blank).to_contain_text("can’t be reached")
    explorer.click("Try again")
    expect(explorer.hits).to_have_count(20)
    explorer.forgive_refusals()


def test_a_link_to_a_cluster_that_is_gone_says_so(explorer, index):
    explorer.open(index=index, within="Zebras", at="Stripes")
    expect(explorer.page.locator(".note")).to_contain_text("no longer has “Zebras”")
    expect(explorer.hits).to_have_count(20)


def test_the_hits_outlive_a_failed_clustering(new_explorer, start_sidecar, index):
    explorer = new_explorer(start_sidecar("--time-budget", 0.001).url).open(index=index)
    expect(explorer.page.locator(".note")).to_contain_text("could not be clustered")
    expect(explorer.hits).to_have_count(20)


def test_a_failed_clustering_can_be_tried_again(explorer, index):
    failed = {"total": 90, "buckets": [], "error": {"reason": "No clustering process came free."}}
    explorer.page.route("**/_search", lambda route: route.fulfill(json={"aggregations": {"clusters": failed}}), times=1)
    explorer.open(index=index).click("Try again")
    expect(explorer.clusters).to_have_count(3)


def test_a_search_does_not_wait_for_ever(explorer, index):
    explorer.page.clock.install()
    next_held = explorer.open(index=index).hold("**/_search")
    explorer.search("jaguar")
    next_held()
    explorer.page.clock.fast_forward(151_000)
    expect(explorer.blank).to_contain_text("no answer in 150 seconds")
    explorer.page.unroute_all()
    explorer.click("Try again")
    expect(explorer.hits).to_have_count(20)


@pytest.mark.parametrize("width", [340, 800])
def test_a_narrow_screen_needs_no_sideways_scrolling(new_explorer, index, width):
    explorer = new_explorer(viewport={"width": width, "height": 700}).open(index=index, q="jaguar")
    explorer.click(explorer.clusters.first)
    assert explorer.page.evaluate("document.documentElement.scrollWidth") == width


def test_the_theme_follows_the_system_until_it_is_chosen(new_explorer, index):
    explorer = new_explorer(color_scheme="dark").open(index=index)
    body = explorer.page.locator("body")
    expect(body).not_to_have_css("background-color", "rgb(255, 255, 255)")
    explorer.click("Switch between light and dark")
    explorer.page.reload()
    expect(body).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize("in_address", [False, True])
def test_behind_basic_authentication(new_explorer, start_sidecar, engine, index, in_address):
    users = {"ann": User(query={"term": {"topic": "cat"}}), "qclust": User(indices=(".*",))}
    with elasticsearch_double(engine, users) as double:
        url = start_sidecar("--username", "qclust", "--password", password("qclust"), upstream=double).url
        url = url.replace("//", f"//ann:{password('ann')}@") if in_address else url
        explorer = new_explorer(url, http_credentials={"username": "ann", "password": password("ann")})
        expect(explorer.open(index=index).facets.first).to_have_text("All hits30")
        explorer.click(explorer.clusters.first)
        expect(explorer.page.get_by_label("Breadcrumbs")).to_be_visible()


def test_a_sidecar_without_credentials_offers_no_filing_and_a_way_out_of_a_profile(
    new_explorer, start_sidecar, engine, index
):
    with elasticsearch_double(engine, {"ann": User()}) as double:
        url = start_sidecar(upstream=double).url
        explorer = new_explorer(url, http_credentials={"username": "ann", "password": password("ann")})
        folders = explorer.open(index=index, profile="mine").page.get_by_label("Folders")
        expect(folders).to_contain_text("--username")
        folders.get_by_role("combobox").select_option("")
        explorer.click(explorer.clusters.first)
        expect(explorer.hits).to_have_count(20)
        expect(explorer.hits.get_by_role("checkbox")).to_have_count(0)
        expect(explorer.page.get_by_role("button", name="File this cluster")).to_have_count(0)
        explorer.forgive_refusals()


def test_under_a_path_prefix(new_explorer, sidecar, index):
    class Prefixing(BaseHTTPRequestHandler):
        def answer(self):
            if not self.path.startswith("/tools/search/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or None
            reply = sidecar.request(self.command, self.path.removeprefix("/tools/search"), body)
            self.send_response_only(reply.status)
            for header in reply.headers.items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(reply.body)

        do_GET = do_POST = answer

    with serving(Prefixing) as proxy:
        explorer = new_explorer()
        explorer.page.goto(f"{proxy.url}/tools/search/_qclust?index={index}")
        explorer.click(explorer.clusters.first)
        expect(explorer.hits).to_have_count(20)
        assert explorer.export("CSV").count("\n") == 31

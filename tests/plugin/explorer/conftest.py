"""A real browser. Every page that a test opens must end with an empty console."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from support.searching import MAPPINGS, jaguars

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 60_000


class Explorer:
    """The page, as its user sees it."""

    def __init__(self, page, url):
        self.page, self.url, self.console = page, url, []
        self.title = page.locator("#heading h1")
        self.hits = page.locator(".hit")
        self.facets = page.get_by_role("treeitem")
        self.clusters = page.locator('.facet[aria-level="1"]:has(.swatch, .folder)')
        self.dialog = page.get_by_role("dialog")
        self.toast = page.locator("#toast")
        self.blank = page.locator("#blank")
        page.on("console", lambda message: self.console.append(message.text))
        page.on("pageerror", lambda error: self.console.append(f"Uncaught {error}"))

    def open(self, **state):
        self.page.goto(f"{self.url}/_qclust/?{urlencode(state, doseq=True)}")
        return self.settled()

    def settled(self):
        expect(self.page.locator("main")).to_have_attribute("aria-busy", "false")
        return self

    def click(self, target):
        """`target` is a locator, or a button's name."""
        (self.page.get_by_role("button", name=target, exact=True) if isinstance(target, str) else target).click()
        self.settled()

    def search(self, words):
        self.page.get_by_role("searchbox").fill(words)
        self.page.keyboard.press("Enter")

    def upload(self, name, data):
        with self.page.expect_file_chooser() as chooser:
            self.page.locator("#open").click()
        with self.page.expect_response("**/_qclust/read?*"):
            chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})
        self.settled()

    def export(self, form):
        return self.download(form).decode("utf-8-sig")

    def download(self, form):
        self.click("Export")
        with self.page.expect_download() as download:
            self.page.locator("#exports").get_by_role("button", name=form).click()
        return Path(download.value.path()).read_bytes()

    def counts(self):
        """The top-level clusters' counts, by label."""
        labels, counts = (self.clusters.locator(part).all_text_contents() for part in (".name", ".count"))
        return {label: int(count.replace(",", "")) for label, count in zip(labels, counts, strict=True)}

    def hold(self, pattern):
        """Leaves the requests that match unanswered, and gives a function that waits for the next one."""
        held = []
        self.page.route(pattern, lambda route: held.append(route))

        def next_held():
            while not held:
                self.page.wait_for_timeout(20)
            return held.pop(0)

        return next_held

    def forgive_refusals(self):
        """The browser logs each request that fails, however well the page handles it."""
        self.console[:] = [line for line in self.console if not line.startswith("Failed to load resource")]


# Playwright holds the thread's event loop while it runs, so it starts after the engine and stops with the module.
@pytest.fixture(scope="module")
def browser(sidecar):
    program = os.environ.get("QCLUST_TEST_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("No Chromium on PATH. Install one, or name it in QCLUST_TEST_BROWSER.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def new_explorer(browser, sidecar):
    made = []

    def make(url=sidecar.url, **context):
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}, "reduced_motion": "reduce"} | context)
        page.set_default_timeout(PATIENCE_MS)
        made.append(Explorer(page, url))
        return made[-1]

    yield make
    for explorer in made:
        explorer.page.close()
    assert [line for explorer in made for line in explorer.console] == []


@pytest.fixture
def explorer(new_explorer):
    return new_explorer()


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(jaguars(90), MAPPINGS)

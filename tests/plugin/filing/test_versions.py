"""Changes that rest on what the caller has read, and taking a change back."""

import pytest

from support.filing import addresses, ok

CHANGES = {
    "file": lambda index: ("POST", "/_file", {"folder": "new", "docs": addresses(index, 0, 40)}),
    "unfile": lambda index: ("POST", "/_unfile", {"docs": addresses(index, 0)}),
    "merge": lambda index: ("POST", "/_move_folder", {"folder": "a", "to": "b"}),
    "delete folder": lambda index: ("POST", "/_delete_folder", {"folder": "a"}),
    "threshold": lambda index: ("POST", "/_threshold", {"threshold": 0.4}),
    "adopt": lambda index: ("POST", "/_adopt", {"index": index}),
    "delete": lambda index: ("DELETE", "", None),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_made_only_to_the_version_that_was_read_and_can_be_undone(profile, corpus, change):
    method, route, body = CHANGES[change](corpus)
    profile.file("a", corpus, 0)
    stale = profile.get()["version"]
    profile.file("b", corpus, 1)
    version, before = profile.get()["version"], profile.get("/_export")

    refused = profile.request(method, f"{route}?if_version={stale}", body)
    assert (refused.status, refused.json()["error"]["type"]) == (409, "profile_changed_exception")
    assert profile.get()["version"] == version

    changed = ok(profile.request(method, f"{route}?if_version={version}", body))["version"]
    assert changed != version
    assert profile.request("POST", f"/_import?replace=true&if_version={version}", before).status == 409
    assert ok(profile.request("POST", f"/_import?replace=true&if_version={changed}", before))["filed"] == 2
    assert profile.get("/_export") == before


def test_a_profile_that_does_not_exist_has_the_version_none(profile, corpus):
    filing = {"folder": "a", "docs": addresses(corpus, 0)}
    assert ok(profile.request("POST", "/_file?if_version=none", filing))["version"] == profile.get()["version"]
    assert profile.request("POST", "/_file?if_version=none", filing).status == 409

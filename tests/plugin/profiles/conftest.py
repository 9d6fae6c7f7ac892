import pytest

from support.filing import DOCS, Profile
from support.searching import MAPPINGS
from support.sidecar import running_sidecar


@pytest.fixture(scope="session")
def profile_index(index_name):
    return index_name()


@pytest.fixture(scope="session")
def filing_sidecar(engine, profile_index, tmp_path_factory):
    """It has a profile index of its own, so that its bindings reach no other test."""
    with running_sidecar(engine.url, ["--profile-index", profile_index], tmp_path_factory.mktemp("sidecar")) as running:
        yield running


@pytest.fixture(scope="session")
def corpus(make_index):
    return make_index(DOCS, MAPPINGS)


@pytest.fixture
def profile(filing_sidecar):
    return Profile(filing_sidecar)


@pytest.fixture(scope="session")
def taught(filing_sidecar, corpus):
    """Tests may bind it, but not change its folders."""
    return Profile(filing_sidecar).taught(corpus)

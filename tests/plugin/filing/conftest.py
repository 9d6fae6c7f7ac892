import pytest

from support.double import elasticsearch_double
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


@pytest.fixture(scope="session")
def double_and_sidecar(engine, profile_index, tmp_path_factory):
    flags, logs = ["--profile-index", profile_index], tmp_path_factory.mktemp("sidecar")
    with elasticsearch_double(engine) as double, running_sidecar(double.url, flags, logs) as sidecar:
        yield double, sidecar


@pytest.fixture
def double(double_and_sidecar):
    """The double behind `doubled`. The variants that a test adds to it end with the test."""
    yield double_and_sidecar[0]
    double_and_sidecar[0].variants.clear()


@pytest.fixture
def doubled(double_and_sidecar):
    """A second sidecar with the same profiles as `filing_sidecar`."""
    return double_and_sidecar[1]

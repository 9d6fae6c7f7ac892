import pytest

from support.searching import MAPPINGS, jaguars


@pytest.fixture(scope="session")
def jungle(make_index):
    """Sixty documents on three senses of "jaguar", in two shards. Tests only read it."""
    return make_index(jaguars(), MAPPINGS, {"number_of_shards": 2})

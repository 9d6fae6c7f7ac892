import pytest

from qclust_index.engine import Engine
from qclust_index.errors import HttpError
from qclust_index.filing import locks
from qclust_index.filing.store import Store


def test_a_lock_outlasts_a_write_whose_outcome_is_unknown_and_then_expires(engine, index_name, monkeypatch):
    def held():
        engine.request("POST", f"{store.path}/_refresh")
        return engine.request("GET", f"{store.path}/_count").json()["count"]

    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.3)
    store = Store(Engine.at(engine.url), index_name())
    store.create()
    with pytest.raises(HttpError), locks.locked(store, "news"):
        raise HttpError(504, "engine_timeout_exception", "The write may yet be carried out.")
    assert held() == 1
    with locks.locked(store, "news"), locks.locked(store, "another"):
        assert held() == 2
    assert held() == 0

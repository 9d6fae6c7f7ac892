from collections import Counter

import pytest

from qclust import InputError
from qclust_index.demo import corpus
from qclust_index.engine import Engine


def test_the_docs_are_prose_from_all_three_libraries():
    docs = corpus.docs()
    assert min(Counter(doc["library"] for doc in docs.values())[name] for name in corpus.LIBRARIES) > 300
    assert "Savitzky-Golay filter" in docs["scipy.signal.savgol_filter"]["title"]
    assert not [name for name, doc in docs.items() if "`" in doc["title"] or "----" in doc["title"]]


def test_a_work_is_cited_in_several_spellings():
    citations = [record["citation"] for record in corpus.citations().values()]
    assert len(citations) > 1_000
    assert len({citation for citation in citations if "Abramowitz" in citation}) > 5


def test_dates_are_the_years_of_cited_works():
    records = corpus.citations().values()
    assert {each.get("published") for each in records if "New Measure of Rank Correlation" in each["citation"]} == {
        "1938-01-01"
    }
    cited = [
        each["published"] for each in records if each["cited_by"] == "scipy.stats.kendalltau" and "published" in each
    ]
    assert len(set(cited)) > 1
    assert corpus.docs()["scipy.stats.kendalltau"]["latest_citation"] == max(cited)
    assert "latest_citation" not in corpus.docs()["numpy.zeros"]
    assert not corpus.YEAR.search("p. 1999, pp. 1985-1990, doi:10.1109/TSP.2004.8312, example.org/2011/")


def test_loading_happens_once_and_never_into_another_index(engine, index_name, make_index, monkeypatch):
    client, loaded = Engine.at(engine.url), []
    monkeypatch.setattr(corpus, "DOCS", index_name())
    monkeypatch.setattr(corpus, "CITATIONS", index_name())
    monkeypatch.setattr(corpus, "LOGS", index_name())
    for _ in range(2):
        corpus.load_demo(client, loaded.append)
    assert len(loaded) == 3
    assert client.json("GET", f"/{corpus.DOCS}/_count")["count"] == len(corpus.docs())

    monkeypatch.setattr(corpus, "DOCS", make_index([{"mine": True}]))
    with pytest.raises(InputError, match="not the demo's"):
        corpus.load_demo(client)
    assert client.json("GET", f"/{corpus.DOCS}/_count")["count"] == 1

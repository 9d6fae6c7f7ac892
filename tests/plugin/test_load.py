import json

from click.testing import CliRunner

from qclust_index.address import free_ports
from qclust_plugin.cli import main


def load(url, index, text, *flags):
    arguments = ["load", "-", "--index", index, "--upstream", url, *flags]
    return CliRunner().invoke(main, arguments, text, catch_exceptions=False)


def stored(engine, index):
    return {hit["_id"]: hit["_source"] for hit in engine.request("GET", f"/{index}/_search").json()["hits"]["hits"]}


def test_numbers_are_numbers_and_codes_stay_text(engine, make_index):
    index = make_index([])
    result = load(engine.url, index, "key,zip,price,note\na,01234,5,\nb,99501,2.5,new\n", "--id-field", "KEY")
    assert (result.exit_code, result.stdout) == (0, f"Loaded 2 of 2 rows into [{index}].\n")
    assert stored(engine, index) == {
        "a": {"key": "a", "zip": "01234", "price": 5.0},
        "b": {"key": "b", "zip": "99501", "price": 2.5, "note": "new"},
    }


def test_versions_stay_text_and_prices_are_numbers_with_their_digits(engine, make_index):
    index = make_index([])
    result = load(engine.url, index, "_id,version,price,weight\na,1.10,1.10,1.0\nb,1.9,12.50,2.25\nc,1.1,3,0.5\n")
    assert "Kept [version] as text, since 1.10 may not mean 1.1." in result.stderr
    assert engine.request("GET", f"/{index}/_source/a").body == b'{"version":"1.10","price":1.10,"weight":1.0}'
    total = engine.request("POST", f"/{index}/_search", {"aggs": {"all": {"sum": {"field": "price"}}}}).json()
    assert round(total["aggregations"]["all"]["value"], 2) == 16.6


def test_a_bulk_request_keeps_its_ids(engine, make_index):
    index = make_index([])
    load(engine.url, index, '{"index": {"_index": "other", "_id": "x"}}\n{"n": 1}\n')
    assert stored(engine, index) == {"x": {"n": 1}}


def test_each_rejected_row_is_reported_and_the_rest_are_loaded(engine, make_index):
    index = make_index([], {"properties": {"age": {"type": "integer"}}})
    result = load(engine.url, index, "_id,age\na,7\nb,old\n\na,9\nc,41\n", "--header")
    assert result.exit_code == 1
    first, second = result.stderr.splitlines()
    assert first.startswith("Rejected line 3: failed to parse field [age]")
    assert second.startswith("Rejected line 5: An earlier row has the id [a]")
    assert stored(engine, index) == {"a": {"age": "7"}, "c": {"age": "41"}}


def test_a_saved_response_keeps_its_ids(engine, make_index):
    source, copy = make_index({"x": {"n": 1}, "y": {"tags": ["a"]}}), make_index([])
    load(engine.url, copy, json.dumps(engine.request("GET", f"/{source}/_search").json()))
    assert stored(engine, copy) == {"x": {"n": 1}, "y": {"tags": ["a"]}}


def test_a_failure_of_the_whole_load_gets_one_line(engine):
    refused, unreachable = load(engine.url, "Upper", "a\nb"), load(f"127.0.0.1:{free_ports(1)[0]}", "any", "a\nb")
    for result, cause in ((refused, "must be lowercase"), (unreachable, "didn't answer")):
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert cause in result.stderr


def test_rows_without_their_id_are_loaded_and_pointed_out(engine, make_index):
    result = load(engine.url, make_index([]), "key,name\na,Ada\n,Alan\n", "--id-field", "key")
    assert (result.exit_code, result.stdout[:13]) == (0, "Loaded 2 of 2")
    assert "Rows with no [key]: 1." in result.stderr

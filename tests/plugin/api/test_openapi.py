"""The OpenAPI description covers every route, and requests generated from it get the replies that it describes."""

import re
from unittest.mock import Mock

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from qclust import Options
from qclust_plugin.api.openapi import description, routes
from qclust_plugin.api.routes import create_api
from support.http import eventually
from support.searching import MAPPINGS, jaguars

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def served(start_sidecar, index_name):
    sidecar = start_sidecar("--profile-index", index_name())
    eventually(lambda: sidecar.request("GET", "/_qclust/health").status == 200)
    return sidecar


@pytest.fixture(scope="module")
def schema(served):
    return schemathesis.openapi.from_url(f"{served.url}/_qclust/openapi.json")


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(jaguars(12), MAPPINGS)


def test_every_route_is_described():
    rules = create_api(Mock()).url_map.iter_rules()
    served = {
        (method.lower(), re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule))
        for rule in rules
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert served == {(method, path) for path, methods in description("1")["paths"].items() for method in methods}


def test_the_description_is_valid_and_has_every_option(schema):
    schema.validate()
    schemas = description("1")["components"]["schemas"]
    assert schemas["ClusterRequest"]["properties"].keys() == {"docs", "profile", "model", *Options.schema()}
    assert schemas["AggregationOptions"]["properties"]["sample_size"]["maximum"] == 10_000


def confined(value, index):
    """A generated index name could be `*`, and the engine may hold more than this test's data."""
    if isinstance(value, dict):
        return {key: index if key in ("index", "_index") else confined(each, index) for key, each in value.items()}
    return [confined(each, index) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("line", [route.line for route in routes()])
def test_generated_requests(served, schema, index, line):
    method, path = line.split()
    operation = schema[f"/_qclust{path}"][method]
    filing = {"folder": "cars", "docs": [{"_index": index, "_id": "0"}]}
    assert served.request("POST", "/_qclust/profiles/mine/_file", filing).status == 200
    binds = path.endswith("bind")  # each one that succeeds waits for the other workers

    @settings(
        max_examples=3 if binds else 10,
        deadline=None,
        derandomize=True,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=operation.as_strategy())
    def check(case):
        case.body = confined(case.body, index)
        case.call_and_validate(checks=CHECKS)
        if "/profiles/{name}" in path:
            case.path_parameters["name"] = "mine"
            case.call_and_validate(checks=CHECKS)

    check()


def test_every_success_is_as_described(schema, make_index):
    """Generated requests seldom get as far as a 200."""
    index = make_index(jaguars(12), MAPPINGS)
    docs, tried = [{"_index": index, "_id": "0"}, {"_index": index, "_id": "3"}], set()

    def call(line, name="tour", **parts):
        method, path = line.split()
        case = schema[f"/_qclust{path}"][method].Case(path_parameters={"name": name}, **parts)
        response = case.call_and_validate(checks=CHECKS)
        assert response.status_code == 200, response.text
        tried.add(line)
        return response

    for path in ("/", "/health", "/metrics", "/openapi.json", "/features"):
        call(f"GET {path}")
    call("GET /static/{name}", "index.html")
    rows = call("POST /read", body=b"title,n\nJaguar car,1\nJaguar cars,2\nBig cat,3\n").json()["docs"]
    call("POST /review", body={"docs": rows, "decisions": [[0, 1, True]]})
    call("POST /export", body={"docs": rows, "tree": call("POST /cluster", body={"docs": rows}).json()})

    one = "/profiles/{name}"
    call(f"POST {one}/_file", body={"folder": "cars/new", "docs": docs})
    call(f"POST {one}/_threshold", body={"threshold": 0.4})
    for verb in ("_resample", "_bind", "_apply", "_unbind"):
        call(f"POST {one}/{verb}", body={"index": index})
    for path in ("/profiles/", one, f"{one}/_filings"):
        call(f"GET {path}")
    call(f"POST {one}/_import", body=call(f"GET {one}/_export").json())
    call(f"POST {one}/_move_folder", body={"folder": "cars", "to": "autos"})
    call(f"POST {one}/_unfile", body={"docs": docs[:1]})
    call(f"POST {one}/_delete_folder", body={"folder": "autos"})
    call("POST /profiles/_erase", body={"docs": docs})
    call(f"POST {one}/_adopt", body={"index": index, "clusters": 2})
    call(f"DELETE {one}")
    assert tried == {route.line for route in routes()}

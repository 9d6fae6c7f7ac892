"""What only some versions, services or settings of the engines do, for the double to add to OpenSearch.

A variant is called with the double's request and with `proceed`, which gives the reply that the double would have
made. It returns a reply, as status, headers and body, or raises a `Refusal`. Each is written from the source or the
documentation of the system that it names.
"""

import json

from support.double import Refusal, as_json


def opensearch_security(request, proceed):
    """OpenSearch's security plugin: its own identity route, and its own header for acting as another user."""
    if other := request.headers["opendistro_security_impersonate_as"]:
        request.headers["es-security-runas-user"] = other
    if request.parts[:1] == ["_security"]:
        return as_json({"error": f"no handler found for uri [{request.raw_path}] and method [GET]"}, 400)
    if request.parts == ["_plugins", "_security", "authinfo"]:
        tenant = request.headers["securitytenant"] or request.headers["security_tenant"]
        return as_json({"user_name": request.authenticate(), "user_requested_tenant": tenant})
    return proceed()


def field_types(request, proceed):
    """Field types that OpenSearch lacks. An index's mapping reports the type that `stand_in` put in a field's meta."""

    def reported(mapping):
        kind = mapping.get("meta", {}).get("stands_in_for")
        return {"type": kind} if kind else mapping

    status, headers, body = proceed()
    if request.command == "GET" and len(request.parts) == 1 and status == 200:
        return as_json(json.loads(body, object_hook=reported))
    return status, headers, body


def stand_in(kind, base):
    """The mapping of an OpenSearch field of type `base` that the double passes off as one of type `kind`."""
    return {"type": base, "meta": {"stands_in_for": kind}}


def index_setting(name, value):
    """A setting that OpenSearch lacks, reported for every index."""

    def variant(request, proceed):
        status, headers, body = proceed()
        if "flat_settings" in request.params and status == 200:
            indices = json.loads(body)
            for about in indices.values():
                about["settings"][name] = value
            return as_json(indices)
        return status, headers, body

    return variant


def before(endpoint, index, action):
    """Lets a test do something at the last moment: once, just before the first request to `endpoint` on `index`."""
    pending = [action]

    def variant(request, proceed):
        if pending and endpoint in request.parts and index.encode() in request.path.encode() + request.body:
            pending.pop()()
        return proceed()

    return variant


def failure_store(request, proceed):
    """Elasticsearch's failure store: a document that the mapping rejects is kept elsewhere, and reported as created."""
    status, headers, body = proceed()
    kept = {"result": "created", "failure_store": "used"}
    if "_bulk" in request.parts and status == 200:
        items = json.loads(body)["items"]
        for result in (result for item in items for result in item.values() if result["status"] == 400):
            del result["error"]
            result.update(kept, status=201, _index=f".fs-{result['_index']}")
        return as_json({"took": 1, "errors": False, "items": items})
    return as_json(kept, 201) if "_doc" in request.parts and status == 400 else (status, headers, body)


def refusing(matches, status, kind):
    """Refuses the requests that a test picks."""

    def variant(request, proceed):
        if matches(request):
            raise Refusal(status, kind, "refused for the test")
        return proceed()

    return variant

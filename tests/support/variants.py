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


def version_8(request, proceed):
    """Elasticsearch 8 with security off. Its route `POST /{index}/{type}` makes a GET of such a path a 405."""
    if request.parts[:1] == ["_security"]:
        error = f"Incorrect HTTP method for uri [{request.raw_path}] and method [GET], allowed: [POST]"
        return as_json({"error": error, "status": 405}, 405)
    return proceed()


def amazon(request, proceed):
    """Amazon OpenSearch Service's gateway, which answers a path that it doesn't know with a 401."""
    if request.parts[:1] == ["_security"]:
        return as_json({"Message": f"Your request: '{request.raw_path}' is not allowed."}, 401)
    return proceed()


def stock_action_groups(*without_composite_ops):
    """OpenSearch's cluster permissions. `cluster_composite_ops` grants these requests, but not clearing a scroll."""

    def variant(request, proceed):
        scrolls = request.parts == ["_search", "scroll"]
        is_composite = scrolls or {"_bulk", "_mget"} & set(request.parts)
        if (scrolls and request.command == "DELETE") or (
            is_composite and request.authenticate() in without_composite_ops
        ):
            raise Refusal(403, "security_exception", "no permissions for a cluster action")
        return proceed()

    return variant


def serverless(request, proceed):
    """Elastic Cloud Serverless, which limits the settings and the names of a new index."""
    creates = len(request.parts) == 1
    if request.command == "PUT" and (creates or request.parts[1:] == ["_settings"]):
        body = json.loads(request.body or "{}")
        settings = body.get("settings", {}) if creates else body
        if refused := [
            name for name in settings if name != "hidden" and (name, settings[name]) != ("refresh_interval", "5s")
        ]:
            reason = f"Settings [{','.join(refused)}] are not available when running in serverless mode"
            raise Refusal(400, "illegal_argument_exception", reason)
        if creates and request.parts[0].startswith("."):
            reason = f"Index [{request.parts[0]}] name beginning with a dot (.) is not allowed"
            raise Refusal(400, "illegal_argument_exception", reason)
    return proceed()


def cors_enabled(request, proceed):
    """`http.cors.enabled` with no origin listed, under which only an Origin that equals the Host is let in."""
    if request.headers["Origin"] and request.headers["Origin"].partition("://")[2] != request.headers["Host"]:
        return 403, [], b""
    return proceed()


def many_warnings(request, proceed):
    """A Warning header for each deprecated thing that a request uses. By default, their number has no limit."""
    status, headers, body = proceed()
    return status, [*headers, *(("Warning", f'299 Elasticsearch-9.0.0 "number {n}"') for n in range(150))], body


def no_sequence_numbers(index):
    """An index with `index.disable_sequence_numbers`. Its shards refuse `_seq_no`, while other indices answer."""

    def variant(request, proceed):
        names = request.parts[0].split(",") if request.parts[1:] == ["_search"] else []
        if index not in names or b"_seq_no" not in request.body:
            return proceed()
        reason = "_seq_no cannot be queried when [index.disable_sequence_numbers] is [true]"
        if names == [index]:
            raise Refusal(400, "illegal_argument_exception", reason)
        request.path = request.path.replace(request.raw_path, f"/{','.join(set(names) - {index})}/_search")
        failure = {"index": index, "reason": {"type": "illegal_argument_exception", "reason": reason}}
        shards = {"total": 2, "successful": 1, "failed": 1, "failures": [failure]}
        return as_json(json.loads(proceed()[2]) | {"_shards": shards})

    return variant


def semantic_text(field):
    """A `text` field that plays `semantic_text`, which `_field_caps` also calls text. It takes no phrase query, and
    no query on several fields unless that is lenient."""

    def variant(request, proceed):
        def check(node):
            several = [node.get(kind, {}) for kind in ("multi_match", "query_string", "simple_query_string")]
            named = any(field in each.get("fields", ()) and not each.get("lenient") for each in several)
            if named or field in node.get("match_phrase", ()):
                reason = (
                    f"Field [{field}] of type [semantic_text] does not support {'match' if named else 'phrase'} queries"
                )
                raise Refusal(400, "query_shard_exception", f"failed to create query: {reason}")
            return node

        if request.parts[1:] == ["_search"]:
            json.loads(request.body, object_hook=check)
        return proceed()

    return variant


def nearest_neighbours(request, proceed):
    """`knn` and `semantic` queries, for which the documents with the lowest `n` are the nearest.

    A `knn` query with no `k` finds as many as the request's `size`, and a `semantic` one at least ten.
    """

    def nearest(node):
        if "semantic" in node:
            return {"range": {"n": {"lt": max(size, 10)}}}
        if node.keys() == {"knn"}:
            if not (k := node["knn"].get("k", size)):
                raise Refusal(400, "illegal_argument_exception", "k must be at least 1, got: 0")
            return {"range": {"n": {"lt": k}}}
        return node

    if request.parts[1:] == ["_search"]:
        size = json.loads(request.body).get("size", 10)
        request.body = json.dumps(json.loads(request.body, object_hook=nearest)).encode()
    return proceed()


def holding(matches, release):
    """Keeps the requests that a test picks waiting until `release`, an event, is set."""

    def variant(request, proceed):
        if matches(request):
            release.wait(100)
        return proceed()

    return variant

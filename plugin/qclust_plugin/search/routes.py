"""The routes that take the aggregation: `_search`, `_msearch` and `_async_search`."""

import time
from dataclasses import replace

import msgspec

from qclust import InputError
from qclust_index.engine import Json, decoded, encoded, url
from qclust_index.errors import HttpError
from qclust_plugin.errors import as_http_error
from qclust_plugin.http.messages import Call, Reply, parse_json
from qclust_plugin.http.raw_json import open_at, opened, rendered
from qclust_plugin.http.upstream import Exchange
from qclust_plugin.search.facets import Answer, Facets
from qclust_plugin.search.request import guard, msearch
from qclust_plugin.search.request.aggregations import Aggregation, take_aggregations
from qclust_plugin.search.request.queries import Search
from qclust_plugin.search.request.virtual import FIELD, may_mention, names_field, require_only_clicks
from qclust_plugin.search.session import Session
from qclust_plugin.sidecar import Sidecar

MAX_CLUSTERED_SEARCHES = 20  # in one _msearch, whose searches are clustered one after another
OUR_PARAMS = ("source", "source_content_type", "filter_path")  # qclust handles these in the engine's place
ASYNC_PARAMS = ("wait_for_completion_timeout", "keep_on_completion", "keep_alive")
NOTHING = b'{"size":0,"query":{"match_none":{}}}'  # holds the place of a refused search in an _msearch


def intercept(call: Call, sidecar: Sidecar) -> Reply | None:
    """The reply to a call that asks for clusters, or None for one to relay untouched."""
    endpoint = call.path[-1] if 0 < len(call.path) <= 2 and call.method in ("GET", "POST") else ""
    route = ROUTES.get(endpoint)
    if not (route or guard.holds_query(call)):
        return None
    guard.refuse_in_url(call)
    try:
        body = call.body() or call.params.get("source", "").encode()
    except HttpError as error:
        # A search that is past our limits is relayed unread. A broken body is refused, because the engine would
        # hang up on it, and clients retry after that.
        if route and error.status != 400:
            return None
        raise
    if not route:
        guard.refuse_in_body(call, body, sidecar.upstream.as_caller(call))
    indices = call.path[0] if len(call.path) == 2 else ""
    return route(Session(call, sidecar), indices, body) if route and may_mention(body) else None


def _search(session: Session, indices: str, body: bytes) -> Reply | None:
    started, is_async = time.monotonic(), session.call.path[-1] == "_async_search"
    if not (parsed := _parse(body)):
        return None
    aggregations, rest = parsed
    facets = Facets(session, Search(indices, session.call.params, rest), aggregations)
    with _send(session, indices, "_search", encoded(facets.for_engine.body), ASYNC_PARAMS * is_async) as search:
        answers = _answers(facets)  # fetch, cluster and count, while the engine runs the caller's search
        reply = search.reply()
    if (result := _result(reply)) is None:
        return Reply.of(error) if reply.status >= 400 and (error := facets.explained(reply.body)) else reply
    if isinstance(answers, HttpError):
        raise answers
    result = _with_answers(result, answers) | _took(started)
    if is_async:
        result = _as_finished(result)
        reply = replace(reply, headers=[*reply.headers, ("X-Elasticsearch-Async-Is-Running", "?0")])
    return _finish(session.call, reply, result, [facets])


def _msearch(session: Session, indices: str, body: bytes) -> Reply | None:
    started = time.monotonic()
    try:
        items = msearch.read_items(body)
    except InputError:
        if _meant_for_us(body):
            raise
        return None
    searches: dict[int, Facets] = {}
    refusals: dict[int, HttpError] = {}
    for row, (header, line) in enumerate(items):
        try:
            if may_mention(line) and (parsed := _parse(line)):
                if len(searches) + len(refusals) >= MAX_CLUSTERED_SEARCHES:
                    raise InputError(f"An _msearch may cluster at most {MAX_CLUSTERED_SEARCHES} searches. Split it.")
                aggregations, rest = parsed
                facets = Facets(session, msearch.as_search(header, rest, indices, session.call.params), aggregations)
                items[row], searches[row] = (header, encoded(facets.for_engine.body)), facets
        except (InputError, HttpError) as error:
            refusals[row], items[row] = as_http_error(error), (header, NOTHING)
    if not (searches or refusals):
        return None

    with _send(session, indices, "_msearch", msearch.write_items(items)) as search:
        answers = {row: _answers(facets) for row, facets in searches.items()}
        reply = search.reply()
    if (result := _result(reply)) is None:
        return reply
    responses = opened(result["responses"])
    for row, found in (answers | refusals).items():
        if "error" not in (response := opened(responses[row])):
            responses[row] = found.to_dict() if isinstance(found, HttpError) else _with_answers(response, found)
        elif row in searches and (clearer := searches[row].explained(bytes(response["error"]))):
            responses[row] = clearer.to_dict()
    return _finish(session.call, reply, result | _took(started) | {"responses": responses}, list(searches.values()))


ROUTES = {"_search": _search, "_async_search": _search, "_msearch": _msearch}


def _parse(data: bytes) -> tuple[list[Aggregation], Json] | None:
    """A search's qclust aggregations and the rest of its body, or None if it has none and doesn't name `_qclust`."""
    try:
        body = parse_json(data)
    except HttpError:
        if _meant_for_us(data):
            raise
        return None
    if not isinstance(body, dict):
        return None
    aggregations, rest = take_aggregations(body)
    if not (aggregations or names_field(rest)):
        return None
    require_only_clicks([rest, [each.subs for each in aggregations]])
    return aggregations, rest


def _meant_for_us(unreadable: bytes) -> bool:
    return FIELD.encode() in unreadable or b'"qclust"' in unreadable


def _send(session: Session, indices: str, endpoint: str, body: bytes, without: tuple[str, ...] = ()) -> Exchange:
    """Start the caller's own search, as it is once qclust's parts have been taken out."""
    call = session.call
    if other := call.other_format():
        raise InputError(f"Clusters come only as JSON, not as [{other}]. Ask for application/json.")
    params = {name: value for name, value in call.params.items() if name not in OUR_PARAMS + without}
    headers = {} if call.body() else {"content-type": session.media_type}
    return session.sidecar.upstream.start(call, "POST", url(indices, endpoint, params), body, headers)


def _answers(facets: Facets) -> list[Answer] | HttpError:
    """A refusal is returned and not raised, since the engine's own error for the search, such as a 401, comes first."""
    try:
        return facets.answers()
    except (InputError, HttpError) as error:
        return as_http_error(error)


def _result(reply: Reply) -> Json | None:
    """The reply to the caller's own search, or None if it must go back as it is."""
    try:
        return decoded(reply.body, dict[str, msgspec.Raw]) if reply.status == 200 else None
    except HttpError:
        return None  # a caller is better off with hits and no clusters than with an error


def _with_answers(result: Json, answers: list[Answer]) -> Json:
    for (*parents, name), answer in answers:
        open_at(result, parents)[name] = answer
    return result


def _took(started: float) -> Json:
    return {"took": int((time.monotonic() - started) * 1000)}


def _finish(call: Call, reply: Reply, result: Json, searches: list[Facets]) -> Reply:
    warnings = {("Warning", f'299 qclust "{facets.warning}"') for facets in searches if facets.warning}
    return replace(reply, headers=[*reply.headers, *warnings], body=rendered(result, call.params))


def _as_finished(result: Json) -> Json:
    """The reply to an async search that finished within its wait, so that there is nothing to poll or delete."""
    now = int(time.time() * 1000)
    incomplete = msgspec.json.decode(result["timed_out"]) or msgspec.json.decode(result["_shards"])["failed"] > 0
    return {
        "is_partial": incomplete,
        "is_running": False,
        "start_time_in_millis": now - result["took"],
        "expiration_time_in_millis": now,
        "completion_time_in_millis": now,
        "response": result,
    }

"""The routes that take the aggregation: `_search`, `_msearch` and `_async_search`."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import msgspec

from qclust import InputError
from qclust_index.engine import decoded
from qclust_index.errors import HttpError
from qclust_plugin.errors import bad_request
from qclust_plugin.http.messages import Call, Reply, parse_json
from qclust_plugin.http.raw_json import open_at, opened, rendered
from qclust_plugin.http.upstream import Deferred
from qclust_plugin.search.facets import Answer, Facets
from qclust_plugin.search.request import guard, msearch
from qclust_plugin.search.request.aggregations import Aggregation, take_aggregations
from qclust_plugin.search.request.queries import Json
from qclust_plugin.search.request.virtual import FIELD, may_mention, names_field
from qclust_plugin.search.session import Engine, Search, url
from qclust_plugin.sidecar import Sidecar

T = TypeVar("T")

MAX_CLUSTERED_SEARCHES = 20  # in one _msearch
OUR_PARAMS = ("source", "source_content_type", "filter_path")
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
        # Our limits don't cap plain searches. On a broken body, though, the engine hangs up, and clients would retry.
        if route and error.status != 400:
            return None
        raise
    if not route:
        guard.refuse_in_body(call, body, sidecar.profiles.caller(call))
    return route(Request(call, sidecar), body) if route and may_mention(body) else None


class Request:
    """What the routes share: sending the caller's own search, and finishing its reply as the engine would."""

    def __init__(self, call: Call, sidecar: Sidecar) -> None:
        self.call, self.engine = call, Engine(call, sidecar)
        self.indices = call.path[0] if len(call.path) == 2 else ""
        self._upstream, self._start = sidecar.upstream, time.monotonic()

    def send(self, endpoint: str, body: bytes, work: Callable[[], T], without: tuple[str, ...] = ()) -> tuple[Reply, T]:
        """Send the caller's search, and do `work` while the engine is at it. The slower sample goes out first."""
        call = self.call
        if other := call.other_format():
            raise InputError(f"Clusters come only as JSON, not as [{other}]. Ask for application/json.")
        params = {name: value for name, value in call.params.items() if name not in OUR_PARAMS + without}
        headers = {} if call.body() else {"content-type": self.engine.media_type}
        target = url(self.indices, endpoint, params)
        with Deferred(partial(self._upstream.start, call, "POST", target, body, headers)) as search:
            self.engine.meanwhile = search.start
            done = work()
            return search.reply(), done

    def took(self) -> int:
        return int((time.monotonic() - self._start) * 1000)

    def finish(self, reply: Reply, result: Json, searches: list[Facets]) -> Reply:
        warnings = {("Warning", f'299 qclust "{facets.warning}"') for facets in searches if facets.warning}
        return replace(reply, headers=[*reply.headers, *warnings], body=rendered(result, self.call.params))


def _search(request: Request, body: bytes) -> Reply | None:
    submit = request.call.path[-1] == "_async_search"
    if not (clustered := _clustered(body)):
        return None
    aggregations, rest = clustered
    facets = Facets(request.engine, Search(request.indices, request.call.params, rest), aggregations)
    reply, answers = request.send(
        "_search", msgspec.json.encode(facets.body), lambda: _answers(facets), without=ASYNC_PARAMS * submit
    )
    if (result := _result(reply)) is None:
        return reply
    if isinstance(answers, HttpError):
        raise answers
    result = _with_answers(result, answers) | {"took": request.took()}
    if submit:
        result = _as_finished(result)
        reply = replace(reply, headers=[*reply.headers, ("X-Elasticsearch-Async-Is-Running", "?0")])
    return request.finish(reply, result, [facets])


def _msearch(request: Request, body: bytes) -> Reply | None:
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
            if may_mention(line) and (clustered := _clustered(line)):
                if len(searches) + len(refusals) >= MAX_CLUSTERED_SEARCHES:
                    raise InputError(f"An _msearch may cluster at most {MAX_CLUSTERED_SEARCHES} searches. Split it.")
                aggregations, rest = clustered
                search = msearch.as_search(header, rest, request.indices, request.call.params)
                searches[row] = Facets(request.engine, search, aggregations)
                items[row] = header, msgspec.json.encode(searches[row].body)
        except (InputError, HttpError) as error:
            refusals[row], items[row] = _as_http(error), (header, NOTHING)
    if not (searches or refusals):
        return None

    reply, answers = request.send(
        "_msearch", msearch.write_items(items), lambda: {row: _answers(facets) for row, facets in searches.items()}
    )
    if (result := _result(reply)) is None:
        return reply
    responses = opened(result["responses"])
    for row, found in (answers | refusals).items():
        if "error" not in (response := opened(responses[row])):
            responses[row] = found.to_dict() if isinstance(found, HttpError) else _with_answers(response, found)
    return request.finish(reply, result | {"took": request.took(), "responses": responses}, list(searches.values()))


ROUTES = {"_search": _search, "_async_search": _search, "_msearch": _msearch}


def _clustered(data: bytes) -> tuple[list[Aggregation], Json] | None:
    """A search body's qclust aggregations and the rest of it, if it has any or names `_qclust`."""
    try:
        body = parse_json(data)
    except HttpError:
        if _meant_for_us(data):
            raise
        return None
    if not isinstance(body, dict):
        return None
    aggregations, rest = take_aggregations(body)
    return (aggregations, rest) if aggregations or names_field(rest) else None


def _meant_for_us(unreadable: bytes) -> bool:
    return FIELD.encode() in unreadable or b'"qclust"' in unreadable


def _answers(facets: Facets) -> list[Answer] | HttpError:
    """A refusal is held back, since the engine's own error for the search, such as a 401, comes first."""
    try:
        return facets.answers()
    except (InputError, HttpError) as error:
        return _as_http(error)


def _as_http(error: InputError | HttpError) -> HttpError:
    return error if isinstance(error, HttpError) else bad_request(str(error))


def _result(reply: Reply) -> Json | None:
    """The reply to the caller's own search, or None if it must go back as it is."""
    try:
        return decoded(reply.body, dict[str, msgspec.Raw]) if reply.status == 200 else None
    except HttpError:
        return None  # the hits matter most


def _with_answers(result: Json, answers: list[Answer]) -> Json:
    for (*parents, name), answer in answers:
        open_at(result, parents)[name] = answer
    return result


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

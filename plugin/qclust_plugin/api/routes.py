"""qclust's own routes, under /_qclust/. Errors are left to the app, which gives them Elasticsearch's shape."""

import time
from importlib.metadata import version

import msgspec
from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_LATEST
from werkzeug.exceptions import HTTPException, MethodNotAllowed

import qclust
from qclust_index.errors import HttpError
from qclust_plugin import encoder, metrics
from qclust_plugin.api import openapi
from qclust_plugin.api.profiles import profile_routes
from qclust_plugin.clusterer import check_count
from qclust_plugin.errors import bad_request
from qclust_plugin.explorer.routes import explorer_routes
from qclust_plugin.filing.models import Model
from qclust_plugin.http.messages import parse_json
from qclust_plugin.http.views import current_call, json_response
from qclust_plugin.sidecar import Sidecar

HEALTH_SECONDS = 3  # that a health check waits for the engine: less than a probe's usual timeout


def create_api(sidecar: Sidecar) -> Flask:
    api = Flask(__name__, static_folder=None)
    api.config["PROPAGATE_EXCEPTIONS"] = True
    api.register_blueprint(explorer_routes(sidecar))
    api.register_blueprint(profile_routes(sidecar))
    qclust_version = version("qclust")

    @api.post("/_qclust/cluster")
    def cluster() -> Response:
        call, profiles = current_call(), sidecar.profiles
        name = sidecar.clusterer.run(_profile_named, call.body()) if b'"profile"' in call.body() else None
        if name is None:
            return json_response(sidecar.clusterer.run(_cluster_json, call.body()))
        learned = profiles.models.learned(profiles.key(call, name), sidecar.clusterer.budget())
        return json_response(profiles.models.run(learned, _cluster_json, call.body()))

    @api.get("/_qclust/health")
    def health() -> Response:
        problem = _engine_problem(sidecar) or sidecar.clusterer.not_ready or encoder.problem()
        state = {"status": "unavailable", "reason": problem} if problem else {"status": "ok"}
        return json_response({**state, "version": qclust_version}, 503 if problem else 200)

    @api.get("/_qclust/metrics")
    def scrape() -> Response:
        return Response(metrics.exposition(), content_type=CONTENT_TYPE_LATEST)

    @api.get("/_qclust/openapi.json")
    def describe() -> Response:
        return json_response(openapi.description(qclust_version))

    @api.errorhandler(HTTPException)
    def no_route(error: HTTPException) -> Response:
        methods = ", ".join(sorted(error.valid_methods or ())) if isinstance(error, MethodNotAllowed) else ""
        routes = ", ".join(sorted({rule.rule for rule in api.url_map.iter_rules()}))
        fix = f"Use one of: {methods}." if methods else f"Its routes are: {routes}."
        reason = f"qclust can't answer [{request.method} {request.path}]. {fix}"
        refusal = HttpError(error.code or 400, "no_handler_found_exception", reason)
        refusal.headers = [("Allow", methods)] if methods else []
        raise refusal

    @api.after_request
    def pass_product_check(response: Response) -> Response:
        # Elastic's clients refuse any reply without this header, and only they ask for the vendor media type.
        if "vnd.elasticsearch" in request.headers.get("Accept", ""):
            response.headers["X-Elastic-Product"] = "Elasticsearch"
        return response

    return api


def _profile_named(body: bytes) -> object:
    options = parse_json(body, any_size=True)
    return options.get("profile") if isinstance(options, dict) else None


def _cluster_json(body: bytes, model: Model | None = None) -> bytes:
    options = parse_json(body, any_size=True)
    docs = options.pop("docs", None) if isinstance(options, dict) else None
    if not isinstance(docs, list):
        raise bad_request('The body needs [docs], a list of strings or objects: {"docs": ["one text", "another"]}.')
    check_count(docs)
    if model or options.get("profile") is None:
        options.pop("profile", None)
    wanted = options.pop("model", None)
    checked = qclust.Options.parse(options)
    given = msgspec.structs.asdict(checked)
    given["model"] = encoder.chosen(wanted, checked)
    return msgspec.json.encode(qclust.cluster(docs, profile=model.profile if model else None, **given))


def _engine_problem(sidecar: Sidecar) -> str | None:
    """Why the engine is not up, if it isn't. Any status below 500 will do, such as a secured engine's 401."""
    deadline = time.monotonic() + HEALTH_SECONDS
    try:
        status = sidecar.upstream.start(current_call(), "HEAD", "/", b"", {}, deadline).reply().status
    except HttpError as error:
        return error.reason if error.status == 502 else f"The engine did not answer in {HEALTH_SECONDS} s."
    return f"The engine answered with status {status}." if status >= 500 else None

"""The explorer's page, and the routes behind its uploads and exports."""

from pathlib import Path

from flask import Blueprint, Response, request, send_from_directory

from qclust_plugin import encoder
from qclust_plugin.explorer import reviewing, transfers
from qclust_plugin.http.views import current_call, json_response
from qclust_plugin.sidecar import Sidecar

STATIC = Path(__file__).with_name("static")

# The page runs only its own files, talks only to its own origin, and can't turn a string into markup.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)


def explorer_routes(sidecar: Sidecar) -> Blueprint:
    routes = Blueprint("explorer", __name__, url_prefix="/_qclust")

    @routes.get("/", strict_slashes=False)
    def page() -> Response:
        if request.path.endswith("/"):
            return send_from_directory(STATIC, "index.html")
        # The redirect is relative, like every address in the page, since a proxy may have put a prefix in front.
        query = current_call().raw_query
        return Response(status=308, headers={"Location": "_qclust/" + f"?{query}" * bool(query)})

    @routes.get("/static/<path:name>")
    def asset(name: str) -> Response:
        return send_from_directory(STATIC, name)

    @routes.get("/features")
    def features() -> Response:
        return json_response({"model": encoder.served() is not None})

    @routes.post("/read")
    def read() -> Response:
        limit = sidecar.settings.max_body_mb << 20
        return json_response(
            sidecar.clusterer.run(transfers.read, current_call().body(), request.args.to_dict(), limit)
        )

    @routes.post("/review")
    def review() -> Response:
        return json_response(sidecar.clusterer.run(reviewing.review, current_call().body()))

    @routes.post("/export")
    def export() -> Response:
        form = request.args.get("format", "csv")
        body = sidecar.clusterer.run(transfers.export, current_call().body(), form)
        headers = {"Content-Disposition": f"attachment; filename=clusters.{form}"}
        return Response(body, mimetype=transfers.MEDIA_TYPES[form], headers=headers)

    @routes.after_request
    def confine(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = POLICY
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "no-referrer"
        return response

    return routes

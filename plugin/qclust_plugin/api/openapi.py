"""The OpenAPI description of qclust's own routes. Bodies are described by the types that check them."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import msgspec

from qclust import Options, Tree
from qclust.files import Layout
from qclust.profiles.saved import Threshold
from qclust_index.engine import Json
from qclust_index.filing.apply import Progress
from qclust_index.filing.entries import Export
from qclust_plugin.api import bodies
from qclust_plugin.api.adopting import NewFolder
from qclust_plugin.explorer import reviewing, transfers
from qclust_plugin.search.options import AggregationOptions

JSON = "application/json"
BYTES = {"type": "string", "format": "binary"}


class Route(NamedTuple):
    line: str  # the method, and the path below /_qclust
    summary: str
    reply: Any  # a type, or `Media`
    body: Any = None  # likewise
    query: Any = None  # a struct whose fields are the URL's parameters


class Media(NamedTuple):
    """A body that isn't JSON."""

    types: str


def shape(title: str, /, **fields: Any) -> Any:
    """The type of a reply that the code builds as a plain dict."""
    return msgspec.defstruct(title, list(fields.items()))


class FolderNode(msgspec.Struct):
    name: str
    path: str
    filings: int
    folders: list["FolderNode"]


class Health(msgspec.Struct):
    status: str
    version: str
    reason: str = ""


def routes() -> Iterator[Route]:
    clustering = msgspec.defstruct(
        "ClusterRequest",
        [("docs", list[str | Json]), ("profile", str | None, None), ("model", bool | None, None)],
        bases=(Options,),
        kw_only=True,
        frozen=True,
    )
    yield Route("POST /cluster", "Cluster the given documents", Tree, clustering)
    yield Route("GET /health", "200 when ready, otherwise 503 and a reason", Health)
    yield Route("GET /metrics", "Prometheus metrics, added up over all workers", Media("text/plain"))
    yield Route("GET /openapi.json", "This description", Json)

    table = shape(
        "Table",
        docs=list[Json],
        columns=list[str],
        ids=list[str | None] | None,
        numbers=list[int],
        unit=str,
        notes=list[str],
        layout=Layout,
        headings=dict[str, str],
        blanks=list[tuple[int, int]],
    )
    export = msgspec.defstruct("TreeExport", [], bases=(transfers.Export,))  # a profile's export has the same name
    formats = Media(" ".join(transfers.MEDIA_TYPES.values()))
    form = msgspec.defstruct("Form", [("format", Literal[*transfers.MEDIA_TYPES], "csv")])
    yield Route("GET /", "The explorer", Media("text/html"))
    yield Route("GET /static/{name}", "A file of the explorer's", Media("*/*"))
    yield Route("GET /features", "What this sidecar can do", shape("Features", model=bool))
    yield Route("POST /read", "Read a file's rows", table, Media("application/octet-stream"), transfers.Reading)
    asked = [(each.name, each.type, each.default) for each in msgspec.structs.fields(reviewing.Asked)]
    review = msgspec.defstruct("ReviewRequest", asked, bases=(Options,), kw_only=True, frozen=True)
    yield Route("POST /review", "Duplicates, and the doubtful pairs", reviewing.Reviewed, review)
    yield Route("POST /export", "A tree as csv, xlsx or html", formats, export, form)
    yield from _profile_routes()


def _profile_routes() -> Iterator[Route]:
    done = shape("Done", acknowledged=bool)
    filed, unfiled, moved, erased, sampled = (
        msgspec.defstruct(count.title(), [(count, int), ("notice", str, ""), ("version", str, "")])
        for count in ("filed", "unfiled", "moved", "erased", "sampled")
    )
    listed = shape("Profiles", profiles=list[shape("ProfileSize", name=str, filings=int)])  # type: ignore[misc]
    profile = shape(
        "Profile",
        name=str,
        version=str,
        filings=int,
        threshold=Threshold | None,
        kept=bool,
        bindings=list[str],
        folders=list[FolderNode],
    )
    filing = shape("Filing", _index=str, _id=str, folder=str, excerpt=str)
    filings = shape("Filings", total=int, filings=list[filing])  # type: ignore[valid-type]
    binding = shape("Binding", index=str, field=str, notice=str | None)
    adopted = shape("Adopted", filed=int, sampled=int, topics=list[NewFolder])
    one, if_version = "/profiles/{name}", bodies.Condition
    yield Route("GET /profiles/", "The caller's profiles", listed)
    yield Route("POST /profiles/_erase", "Erase documents from all profiles", erased, bodies.Documents)
    yield Route(f"GET {one}", "A profile's folders, threshold and bindings", profile)
    yield Route(f"DELETE {one}", "Delete a profile", done, query=if_version)
    yield Route(f"GET {one}/_filings", "The documents filed in a folder", filings, query=bodies.Listing)
    yield Route(f"POST {one}/_file", "File documents, or a filter's matches", filed, bodies.File, if_version)
    yield Route(
        f"POST {one}/_adopt", "Keep the topics of a random sample as folders", adopted, bodies.Adopt, if_version
    )
    yield Route(f"POST {one}/_resample", "Draw the unfiled sample again", sampled, bodies.Resample, if_version)
    yield Route(f"POST {one}/_unfile", "Unfile documents", unfiled, bodies.Documents, if_version)
    yield Route(f"POST {one}/_move_folder", "Rename, move or merge a folder", moved, bodies.Move, if_version)
    yield Route(f"POST {one}/_delete_folder", "Unfile everything in a folder", unfiled, bodies.Folder, if_version)
    yield Route(
        f"POST {one}/_threshold", "Set or remove the threshold for records", done, bodies.SetThreshold, if_version
    )
    yield Route(f"GET {one}/_export", "Export a profile", Export)
    yield Route(f"POST {one}/_import", "Add an export to a profile", filed, Export, bodies.Importing)
    yield Route(f"POST {one}/_bind", "File an index's documents as they are written", binding, bodies.Target)
    yield Route(f"POST {one}/_unbind", "Stop filing an index", done, bodies.Target)
    yield Route(f"POST {one}/_apply", "File a batch of a bound index's documents", Progress, bodies.Apply)


def description(version: str) -> Json:
    table = list(routes())
    error = shape("Error", error=shape("Cause", type=str, reason=str), status=int)
    given = [AggregationOptions, error, *(kind for route in table for kind in (route.body, route.reply))]
    kinds = [kind for kind in given if kind and not isinstance(kind, Media)]
    used, schemas = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")

    def content(kind: Any) -> Json:
        if isinstance(kind, Media):
            return {"content": {each: {"schema": BYTES} for each in kind.types.split()}}
        return {"content": {JSON: {"schema": used[kinds.index(kind)]}}}

    refusal = {"description": "Elasticsearch's error shape", **content(error)}
    paths: Json = {}
    for route in table:
        method, path = route.line.split()
        responses = {"200": {"description": "Done", **content(route.reply)}, "default": refusal}
        if route.reply is Health:
            responses["503"] = {"description": "Not ready", **content(Health)}
        operation = {"summary": route.summary, "parameters": _parameters(path, route.query), "responses": responses}
        if route.body:
            operation["requestBody"] = {"required": True, **content(route.body)}
        paths.setdefault(f"/_qclust{path}", {})[method.lower()] = operation

    about = "Every other path is the engine's. In a search, the qclust aggregation takes AggregationOptions."
    basic = {"type": "http", "scheme": "basic"}
    api_key = {"type": "apiKey", "in": "header", "name": "Authorization", "description": "ApiKey, then the encoded key"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "qclust", "version": version, "description": about},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"basic": basic, "apiKey": api_key}},
        "security": [{}, {"basic": []}, {"apiKey": []}],
    }


def _parameters(path: str, query: Any) -> list[Json]:
    names = re.findall(r"\{(\w+)\}", path)
    fields = msgspec.json.schema(query)["$defs"][query.__name__]["properties"] if query else {}
    return [
        *({"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names),
        *({"name": name, "in": "query", "schema": each.get("anyOf", [each])[0]} for name, each in fields.items()),
    ]

"""Stands in front of the real OpenSearch and adds what only Elasticsearch does.

That is the product header, vendor media types, `_async_search` and, when it is given users, basic authentication with
run-as, index rights and document-level security. It is written from Elasticsearch's documentation and clients.
What only some versions, services or settings do is in `variants`.
"""

import base64
import gzip
import json
import re
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlencode

from support.http import Endpoint, serving

VENDOR = re.compile(r"application/vnd\.elasticsearch\+([\w-]+); ?compatible-with=(\d+)")
ASYNC_PARAMS = ("wait_for_completion_timeout", "keep_alive", "keep_on_completion", "batched_reduce_size")
PER_CONNECTION = ("host", "connection", "content-length", "transfer-encoding", "content-encoding", "accept-encoding")
READS = ("_search", "_async_search", "_msearch", "_count", "_mget", "_field_caps")


@dataclass
class User:
    """A user's password is `password(name)`."""

    indices: tuple[str, ...] = ("*",)  # globs; as in Elasticsearch, a glob reaches dotted names only if it has the dot
    query: dict | None = None  # document-level security: the only documents that the user sees
    write: bool = True
    metadata: bool = True  # may see and change mappings and aliases
    run_as: tuple[str, ...] = ()

    def may_use(self, index):
        return any(fnmatchcase(index, glob) and (glob[0] == "." or index[0] != ".") for glob in self.indices)


@dataclass
class Double(Endpoint):
    users: dict[str, User] = field(default_factory=dict)  # with none, security is off
    variants: list = field(default_factory=list)  # outermost first; a test may change them as it goes
    seen: list = field(default_factory=list)  # (user's name, method, target) of each request let in


def password(name):
    return f"{name}-password"


def login(name, secret=None):
    """The header that signs a user in."""
    return {"Authorization": "Basic " + base64.b64encode(f"{name}:{secret or password(name)}".encode()).decode()}


@contextmanager
def elasticsearch_double(engine, users=None, variants=()):
    double = Double("", users or {}, list(variants))
    with serving(type("Handler", (Handler,), {"engine": engine, "double": double, "stored": {}})) as endpoint:
        double.url = endpoint.url
        yield double


class Refusal(Exception):
    """Holds a status, an error type and a reason."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.body = self.read_body()
        self.raw_path, _, query = self.path.partition("?")
        self.parts = [unquote(part) for part in self.raw_path.split("/") if part]
        self.params = dict(parse_qsl(query, keep_blank_values=True))
        self.version, self.extra = None, []
        respond = self.respond
        for variant in reversed(self.double.variants):
            respond = partial(variant, self, respond)
        try:
            self.reply(*respond())
        except Refusal as refusal:
            status, kind, reason = refusal.args
            cause = {"type": kind, "reason": reason}
            self.reply(*as_json({"error": {"root_cause": [cause], **cause}, "status": status}, status))

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = answer

    def respond(self):
        self.name = self.authenticate()
        self.user = self.double.users.get(self.name, User(("*", ".*")))
        self.double.seen.append((self.name, self.command, self.path))
        self.extra.append(("X-elastic-product", "Elasticsearch"))
        self.version = self.compatible_version()
        self.authorize()
        return self.route()

    def read_body(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        while "Transfer-Encoding" in self.headers:
            size = int(self.rfile.readline(), 16)
            body += self.rfile.read(size + 2)[:size]
            if not size:
                break
        return gzip.decompress(body) if body and self.headers["Content-Encoding"] == "gzip" else body

    def reply(self, status, headers, body):
        self.send_response_only(status)
        for name, value in headers + self.extra:
            if self.version and name.lower() == "content-type" and value.startswith("application/json"):
                value = f"application/vnd.elasticsearch+json;compatible-with={self.version}"
            if name.lower() not in PER_CONNECTION:
                self.send_header(name, value)
        if body and "gzip" in self.headers.get("Accept-Encoding", ""):
            body = gzip.compress(body, mtime=0)
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def compatible_version(self):
        accept, content = (VENDOR.search(self.headers.get(name, "")) for name in ("Accept", "Content-Type"))
        version = accept and accept[2]
        if (self.body and version != (content and content[2])) or version not in (None, "8", "9"):
            raise Refusal(400, "media_type_header_exception", "Invalid media-type value on headers")
        return version

    def authenticate(self):
        users = self.double.users
        if not users:
            return None
        name = next((name for name in users if login(name)["Authorization"] == self.headers["Authorization"]), None)
        if not name:
            self.extra += [("WWW-Authenticate", 'Basic realm="security"'), ("WWW-Authenticate", "ApiKey")]
            raise Refusal(401, "security_exception", "unable to authenticate user for REST request")
        if other := self.headers["es-security-runas-user"]:
            if other not in users[name].run_as:
                raise Refusal(403, "security_exception", f"user [{name}] is unauthorized to run as [{other}]")
            return other
        return name

    def authorize(self):
        named = self.parts[0].split(",") if self.parts and not self.parts[0].startswith("_") else []
        if self.parts[:2] == ["_resolve", "index"]:
            named = self.parts[2].split(",")
        if {"_bulk", "_msearch", "_mget"} & set(self.parts):
            key = b"index" if "_msearch" in self.parts else b"_index"
            for found in re.findall(rb'"%b" *: *("[^"]*"|\[[^]]*\])' % key, self.body):
                named += re.findall(r'[^][",\s]+', found.decode())
        writes = self.command not in ("GET", "HEAD") and not {*READS, "_pit"} & set(self.parts)
        updates = {"_update", "_update_by_query"} & set(self.parts)
        metadata = {"_mapping", "_alias"} & set(self.parts) or (named and len(self.parts) == 1)
        denied = (
            (writes and not self.user.write) or (updates and self.user.query) or (metadata and not self.user.metadata)
        )
        if denied or not all(map(self.user.may_use, named)):
            raise Refusal(403, "security_exception", f"action is unauthorized for user [{self.name}]")

    def route(self):
        match self.parts:
            case ["_security", "_authenticate"] if self.name:
                realm = {"name": "default_native", "type": "native"}
                identity = {"username": self.name, "roles": [], "enabled": True, "authentication_type": "realm"}
                return as_json(identity | {"authentication_realm": realm, "lookup_realm": realm})
            case ["_security", *_]:
                raise Refusal(400, "illegal_argument_exception", f"no handler found for uri [{self.raw_path}]")
            case ["_async_search", search_id]:
                return self.fetch_async(search_id)
            case [*_, "_async_search"]:
                return self.submit_async()
            case [*_, "_search" | "_count"]:
                return self.forward(self.path, self.restrict(self.body))
            case [*_, "_msearch"]:
                lines = self.body.splitlines()
                lines[1::2] = map(self.restrict, lines[1::2])
                return self.forward(self.path, b"\n".join(lines) + b"\n" * self.body.endswith(b"\n"))
            case [index, "_doc" | "_source", doc_id] if self.command in ("GET", "HEAD") and self.hides(index, doc_id):
                return as_json({"_index": index, "_id": doc_id, "found": False}, 404)
            case [*_, "_mget"] if self.user.query:
                docs = json.loads(self.forward(self.path, self.body)[2])["docs"]
                return as_json({"docs": [self.screen(doc) for doc in docs]})
        return self.forward(self.path, self.body)

    def forward(self, target, body):
        headers = {
            k: VENDOR.sub(r"application/\1", v) for k, v in self.headers.items() if k.lower() not in PER_CONNECTION
        }
        response = self.engine.request(self.command, target, body or None, headers)
        return response.status, response.headers.items(), response.body

    def restrict(self, body):
        if not self.user.query:
            return body
        if {"q", "source"} & self.params.keys():
            raise Refusal(501, "double_exception", "The double can restrict only a query that is in the body")
        search = json.loads(body or "{}")
        query = {"bool": {"must": search.get("query", {"match_all": {}}), "filter": self.user.query}}
        return json.dumps(search | {"query": query}).encode()

    def hides(self, index, doc_id):
        query = {"bool": {"filter": [{"ids": {"values": [doc_id]}}, self.user.query]}}
        return self.user.query and not self.engine.request("POST", f"/{index}/_count", {"query": query}).json()["count"]

    def screen(self, doc):
        hidden = doc.get("found") and self.hides(doc["_index"], doc["_id"])
        return {"_index": doc["_index"], "_id": doc["_id"], "found": False} if hidden else doc

    def submit_async(self):
        """The search runs at once. A caller who won't wait for it is told that it is running, and has to poll."""
        params = {name: value for name, value in self.params.items() if name not in ASYNC_PARAMS}
        target = f"{self.raw_path.removesuffix('_async_search')}_search?{urlencode(params)}"
        status, headers, body = self.forward(target, self.restrict(self.body))
        if status != 200:
            return status, headers, body
        running = self.params.get("wait_for_completion_timeout") in ("0", "0s", "0ms")
        search_id = uuid.uuid4().hex if running or self.params.get("keep_on_completion") == "true" else None
        if search_id:
            self.stored[search_id] = (self.name, json.loads(body))
        return self.envelope(search_id, {"hits": {"hits": []}} if running else json.loads(body), running)

    def fetch_async(self, search_id):
        owner, response = self.stored.get(search_id, (None, None))
        if response is None or owner != self.name:
            raise Refusal(404, "resource_not_found_exception", search_id)
        if self.command == "DELETE":
            del self.stored[search_id]
            return as_json({"acknowledged": True})
        return self.envelope(search_id, response, False)

    def envelope(self, search_id, response, running):
        now = int(time.time() * 1000)
        self.extra.append(("X-Elasticsearch-Async-Is-Running", f"?{running:d}"))
        self.extra += [("X-Elasticsearch-Async-Id", search_id)] if search_id else []
        state = {"is_partial": running, "is_running": running}
        times = {"start_time_in_millis": now, "expiration_time_in_millis": now + 60_000}
        return as_json(({"id": search_id} if search_id else {}) | state | times | {"response": response})

    def log_message(self, *_):
        pass


def as_json(value, status=200):
    return status, [("Content-Type", "application/json")], json.dumps(value).encode()

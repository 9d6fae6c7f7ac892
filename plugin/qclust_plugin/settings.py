"""The server's settings. Each is a flag of `qclust serve` and a QCLUST_* environment variable."""

import os
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from qclust_index.address import DEFAULT_URL


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    upstream: Annotated[str, Meta(description="URL of Elasticsearch or OpenSearch.")] = DEFAULT_URL
    host: Annotated[str, Meta(description="Address to listen on.")] = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65_535, description="Port to listen on.")] = 9201
    tls_cert: Annotated[str | None, Meta(description="PEM file of a certificate and its chain, to serve HTTPS.")] = None
    tls_key: Annotated[str | None, Meta(description="PEM file of that certificate's key, with no password.")] = None
    workers: Annotated[int, Meta(ge=1, description="Server processes.")] = min(os.cpu_count() or 1, 4)
    connections: Annotated[int, Meta(ge=1, description="Connections that each worker holds at once.")] = 2_000
    clusterings: Annotated[int, Meta(ge=1, description="Clusterings that each worker runs at once.")] = 2
    model: Annotated[
        str | None, Meta(description="A sentence encoder for topics and profiles: english, multilingual, or another.")
    ] = None
    time_budget: Annotated[
        float, Meta(gt=0, le=3_600, description="Seconds a clustering may take, waiting included.")
    ] = 10.0
    upstream_timeout: Annotated[
        Annotated[float, Meta(gt=0, le=86_400)] | None,
        Meta(description="Seconds of silence from the engine before a 504. No limit unless given."),
    ] = None
    max_body_mb: Annotated[
        int, Meta(ge=1, description="Largest request body that qclust reads, after decompression.")
    ] = 100
    index_config: Annotated[
        str | None, Meta(description="File of default options and allowed fields for each index.")
    ] = None
    ca_cert: Annotated[str | None, Meta(description="PEM file of the authority that signed the engine.")] = None
    username: Annotated[str | None, Meta(description="qclust's own user, which keeps the profiles.")] = None
    password: Annotated[str | None, Meta(description="That user's password.")] = None
    api_key: Annotated[str | None, Meta(description="An encoded API key, in place of a user and password.")] = None
    profile_index: Annotated[str, Meta(description="The hidden index that holds the profiles.")] = ".qclust-profiles"
    cors_origin: Annotated[
        tuple[str, ...], Meta(description="A web origin that may call the sidecar. May be repeated.")
    ] = ()

    def credentials(self) -> dict[str, Any]:
        """What `Engine.at` needs for qclust's own calls. Callers' requests never carry these."""
        return {name: getattr(self, name) for name in ("username", "password", "api_key", "ca_cert")}

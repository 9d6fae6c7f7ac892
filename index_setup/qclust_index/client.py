"""The client for qclust's own calls to the engine. The same one serves Elasticsearch and OpenSearch."""

import re
from typing import Any
from urllib.parse import urlsplit

from elastic_transport import HttpHeaders, Urllib3HttpNode
from elasticsearch import Elasticsearch

from qclust_index.address import DEFAULT_URL, engine_url


class AnyEngineNode(Urllib3HttpNode):
    """Speaks plain JSON, which every version of both engines accepts, and passes the client's product check."""

    def perform_request(  # type: ignore[override]
        self, method: str, target: str, *, headers: HttpHeaders, **rest: Any
    ) -> Any:
        for name in headers.keys() & {"accept", "content-type", "Accept", "Content-Type"}:
            headers[name] = re.sub(r"vnd\.elasticsearch\+|; ?compatible-with=\d+", "", headers[name])
        response = super().perform_request(method, target, headers=headers, **rest)
        response.meta.headers["x-elastic-product"] = "Elasticsearch"
        return response


def connect(
    url: str = DEFAULT_URL,
    *,
    username: str | None = None,
    password: str | None = None,
    api_key: str | None = None,
    ca_cert: str | None = None,
) -> Elasticsearch:
    """A client that never retries, since a retried write may be applied twice. The URL may hold `user:password@`."""
    url = engine_url(url)
    return Elasticsearch(
        url,
        node_class=AnyEngineNode,
        basic_auth=(username, password or "") if username else None,
        api_key=api_key,
        max_retries=0,
        request_timeout=120,
        **({"ca_certs": ca_cert} if ca_cert and urlsplit(url).scheme == "https" else {}),  # type: ignore[arg-type]
    )

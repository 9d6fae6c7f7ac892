"""The official Python client, made to accept OpenSearch, so that the benches time what a user's program would."""

import re
from typing import Any

from elastic_transport import HttpHeaders, Urllib3HttpNode
from elasticsearch import Elasticsearch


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


def connect(url: str) -> Elasticsearch:
    return Elasticsearch(url, node_class=AnyEngineNode, max_retries=0, request_timeout=120)

"""Where an engine is found."""

import socket
from contextlib import ExitStack
from urllib.parse import urlsplit

from qclust import InputError

DEFAULT_URL = "http://localhost:9200"


def engine_url(text: str) -> str:
    """A URL as people type it, such as `localhost:9200`, with its scheme and port spelled out."""
    try:
        url = urlsplit(text.strip() if "://" in text else f"http://{text.strip()}")
        default_port = {"http": 80, "https": 443}[url.scheme]
        netloc = url.netloc if url.port else f"{url.netloc}:{default_port}"
        if url.hostname:
            return f"{url.scheme}://{netloc}{url.path.rstrip('/')}"
    except (KeyError, ValueError):
        pass
    # The text is not quoted, since it may hold a password.
    raise InputError(f"The engine's URL can't be read. Give one like {DEFAULT_URL}.")


def free_ports(count: int) -> list[int]:
    """Different loopback ports that nothing listens on."""
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]

"""Where an engine is found, and how to sign in to it."""

import socket
import ssl
from contextlib import ExitStack
from urllib.parse import unquote, urlsplit

from urllib3 import make_headers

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


def without_login(text: str) -> tuple[str, dict[str, str]]:
    """An engine's URL without its `user:password@`, and that username and password if it had them."""
    url = urlsplit(engine_url(text))
    login = {"username": unquote(url.username), "password": unquote(url.password or "")} if url.username else {}
    return url._replace(netloc=url.netloc.rpartition("@")[2]).geturl(), login


def authorization(
    username: str | None = None, password: str | None = None, api_key: str | None = None
) -> dict[str, str]:
    """The header that carries these credentials, if there are any."""
    if username:
        return make_headers(basic_auth=f"{username}:{password or ''}", basic_auth_encoding="utf-8")
    return {"authorization": f"ApiKey {api_key}"} if api_key else {}


def tls_context(ca_cert: str | None) -> ssl.SSLContext:
    """Verifies the engine's certificate against an authority's PEM file, or else the system's authorities."""
    context = ssl.create_default_context(cafile=ca_cert)
    if ca_cert:  # many authorities that Elasticsearch generated lack keyUsage, which Python 3.13's strict mode demands
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def free_ports(count: int) -> list[int]:
    """Different loopback ports that nothing listens on."""
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]

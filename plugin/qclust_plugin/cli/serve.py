"""`qclust serve`. Its flags are made from the fields of Settings."""

import ssl
from typing import Any
from urllib.parse import urlsplit

import click
import msgspec

from qclust import InputError
from qclust_index.address import tls_context, without_login
from qclust_plugin.server import serve
from qclust_plugin.settings import Settings

FILES = ("ca_cert", "index_config", "tls_cert", "tls_key")  # the settings that name a file, which must exist
LOCAL = ("localhost", "127.0.0.1", "0.0.0.0")  # an upstream on one of these and on our port would be qclust itself


def flags(*names: str) -> list[click.Parameter]:
    """The flags for these settings, or for all."""
    schemas = msgspec.json.schema(Settings)["$defs"]["Settings"]["properties"]
    return [_flag(name, schemas[name] | schemas[name].get("anyOf", [{}])[0]) for name in names or schemas]


def read_settings(values: dict[str, Any]) -> Settings:
    """Settings from the flags' values, checked. A `user:password@` in the URL is moved out of it, and out of logs."""
    url, login = without_login(values["upstream"])
    values = values | {"upstream": url} | login
    origins = " ".join(values.get("cors_origin", ())).replace(",", " ").lower().split()
    values["cors_origin"] = tuple(origin.rstrip("/") for origin in origins)
    settings = Settings(**values)

    if settings.api_key and settings.username:
        raise InputError("Give --api-key or --username, not both.")
    if (settings.username is None) != (settings.password is None):
        raise InputError("Give --username and --password together.")
    if (settings.tls_cert is None) != (settings.tls_key is None):
        raise InputError("Give --tls-cert and --tls-key together.")
    for origin in settings.cors_origin:
        if origin != "*" and origin.count("/") != 2:
            raise InputError(f"--cors-origin can't be [{origin}]. Give one like https://shop.example.com, or *.")
    try:
        tls_context(settings.ca_cert)
    except ssl.SSLError:
        raise InputError(f"--ca-cert [{settings.ca_cert}] holds no certificate. Give a PEM file.") from None
    return settings


def _flag(name: str, schema: dict[str, Any]) -> click.Option:
    kind: Any = click.Path(exists=True, dir_okay=False) if name in FILES else str
    if schema["type"] == "integer":
        kind = click.IntRange(schema["minimum"], schema.get("maximum"))
    elif schema["type"] == "number":
        kind = click.FloatRange(schema["exclusiveMinimum"], schema["maximum"], min_open=True)
    return click.Option(
        [f"--{name.replace('_', '-')}"],
        type=kind,
        multiple=schema["type"] == "array",
        default=getattr(Settings(), name),
        envvar=f"QCLUST_{name.upper()}",
        help=schema["description"],
        show_default=True,
        show_envvar=True,
    )


@click.command("serve", params=flags())
def command(**values: Any) -> None:
    """Run the sidecar in front of Elasticsearch or OpenSearch.

    Every request is relayed with its caller's own credentials. A search may also ask for the qclust aggregation.
    """
    settings = read_settings(values)
    engine = urlsplit(settings.upstream)
    here = LOCAL if settings.host in LOCAL else (settings.host,)
    if engine.port == settings.port and engine.hostname in here:
        raise InputError(
            f"--upstream [{settings.upstream}] is qclust itself. Give the engine's URL, or another --port."
        )
    serve(settings)

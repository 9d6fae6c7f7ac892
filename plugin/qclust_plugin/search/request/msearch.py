"""Reading and writing the lines of an `_msearch`."""

from collections.abc import Iterable

import msgspec

from qclust import InputError
from qclust_index.engine import Json
from qclust_plugin.http.messages import parse_json
from qclust_plugin.search.request.queries import Search, listed

Item = tuple[bytes, bytes]  # a header line and a body line


def read_items(body: bytes) -> list[Item]:
    lines = body.rstrip().split(b"\n")
    if len(lines) % 2 and not lines[0].strip():
        del lines[0]  # older engines allow a newline before the first header
    if len(lines) % 2:
        raise InputError("An _msearch has a header line and a body line for each search, but this one has an odd line.")
    return [(header.strip() or b"{}", line) for header, line in zip(lines[::2], lines[1::2], strict=True)]


def write_items(items: Iterable[Item]) -> bytes:
    return b"".join(b"%b\n%b\n" % item for item in items)


def as_search(header_line: bytes, body: Json, indices: str, params: dict[str, str]) -> Search:
    """An item as the `_search` that it stands for: its header overrides the URL's indices and parameters."""
    header = parse_json(header_line)
    if not isinstance(header, dict):
        raise InputError('The header line of an _msearch is an object, such as {"index": "docs"}.')
    given = {name: ",".join(map(_as_text, listed(value))) for name, value in header.items() if value is not None}
    return Search(given.get("index", given.get("indices", indices)), params | given, body)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()

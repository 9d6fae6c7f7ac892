"""A file in and a file out. Both run in a clustering process, under its time budget."""

import json
from dataclasses import asdict
from typing import Annotated, Any, Literal

import msgspec

from qclust import Cluster, InputError, Tree
from qclust.files import FORMATS, Layout, Table, clustered_rows, read_table, to_csv, to_xlsx, unique_rows
from qclust_plugin.clusterer import MAX_DOCS, check_count
from qclust_plugin.explorer.report import html_report
from qclust_plugin.http.messages import parse_json

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
}

Count = Annotated[int, msgspec.Meta(ge=0)]


class Reading(msgspec.Struct, forbid_unknown_fields=True):
    """The parameters of /_qclust/read, named like the command line's flags."""

    name: str = ""
    input: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: Literal["true", "false"] | None = None
    header_row: Annotated[int, msgspec.Meta(ge=1)] | None = None


class Export(msgspec.Struct, forbid_unknown_fields=True):
    """The body of /_qclust/export."""

    docs: list[dict[str, Any] | str]
    tree: Tree
    ids: list[str | None] | None = None
    columns: list[str] = []  # their order, which a browser's objects don't keep
    title: str = "Clusters"
    unique: bool = False  # for CSV and Excel, one row for each top-level group
    # These three come from /_qclust/read, and make the export look like the file that was read.
    separator: Annotated[str, msgspec.Meta(min_length=1, max_length=1, pattern='[^"\\r\\n]')] | None = None
    headings: dict[str, str] = {}
    blanks: list[tuple[Count, Count]] = []


def read(data: bytes, params: dict[str, str], max_bytes: int) -> bytes:
    try:
        how = msgspec.convert(params, Reading, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. The parameters are: {', '.join(Reading.__struct_fields__)}.") from None
    if how.input not in (None, *FORMATS):
        raise InputError(f"Parameter [input] can't be [{how.input}]. Give one of: {', '.join(FORMATS)}.")
    table = read_table(
        data,
        how.name,
        kind=how.input,
        encoding=how.encoding,
        separator=how.separator,
        sheet=how.sheet,
        header=how.header_row or (None if how.header is None else how.header == "true"),
        max_rows=MAX_DOCS,
        max_bytes=max_bytes,
    )
    found: dict[str, Any] = {"docs": table.rows, "columns": table.columns(), "layout": asdict(table.layout)}
    found |= {name: getattr(table, name) for name in ("ids", "numbers", "unit", "notes", "headings")}
    found["blanks"] = list(table.blanks.items())
    # `encode(errors="replace")` replaces half a surrogate pair, and msgspec writes NaN as null.
    return msgspec.json.encode(json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace")))


def export(body: bytes, form: str) -> bytes:
    if form not in MEDIA_TYPES:
        raise InputError(f"Parameter [format] can't be [{form}]. Give one of: {', '.join(MEDIA_TYPES)}.")
    try:
        given = msgspec.convert(parse_json(body, any_size=True), Export)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. Send [docs] and the [tree] that /_qclust/cluster made of them.") from None
    count = len(given.docs)
    check_count(given.docs)
    if given.ids is not None and len(given.ids) != count:
        raise InputError(f"[ids] holds {len(given.ids)} ids for {count} documents. Give one for each.")
    _check(given.tree.clusters, given.tree.other, set(range(count)))
    rows = [{"text": doc} if isinstance(doc, str) else doc for doc in given.docs]
    rows[:1] = [dict.fromkeys(given.columns) | row for row in rows[:1]]
    table = Table(
        rows,
        list(range(1, count + 1)),
        ids=given.ids,
        layout=Layout(separator=given.separator),
        headings=given.headings,
        blanks=dict(given.blanks),
    )
    if form == "html":
        return html_report(table, given.tree, given.title).encode()
    cells = unique_rows(table, given.tree) if given.unique and count else clustered_rows(table, given.tree)
    return to_xlsx(cells) if form == "xlsx" else to_csv(cells, given.separator or ",").encode("utf-8-sig")


def _check(siblings: list[Cluster], other: list[int], allowed: set[int]) -> None:
    rows = other + [row for cluster in siblings for row in cluster.members]
    if len(set(rows)) < len(rows) or not allowed.issuperset(rows):
        raise InputError("[tree] is not a tree of these [docs]: a row is repeated, or is outside its parent or [docs].")
    for cluster in siblings:
        if not cluster.members or len(cluster.likeness) not in (0, len(cluster.members)):
            raise InputError(
                f"Cluster [{cluster.label}] needs [members], and a [likeness] for each of them or for none."
            )
        _check(cluster.children, [], set(cluster.members))

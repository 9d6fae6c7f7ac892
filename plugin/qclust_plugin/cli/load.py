"""`qclust load`: index the rows of a file."""

from collections.abc import Sequence
from typing import Any

import click
from rich.console import Console
from rich.progress import Progress

from qclust import InputError, Options
from qclust.display import printable
from qclust.documents import Document
from qclust.encoders.embedding import embed
from qclust.encoders.loading import encoder_of
from qclust.fields import prose_columns, text_at
from qclust.files import Table, with_numbers
from qclust_index.address import DEFAULT_URL
from qclust_index.engine import Engine
from qclust_index.loading import load
from qclust_plugin.cli.flags import chosen_options, file_flags, read_file, show_notes
from qclust_plugin.cli.models import model_flag

EMBEDDING = "embedding"


@click.command("load")
@file_flags
@click.option("--index", required=True, metavar="NAME", help="Created if it is new, and added to otherwise.")
@click.option("--id-field", metavar="COLUMN", help="Each document's _id, so that loading again replaces it.")
@model_flag
@click.option("--fields", multiple=True, metavar="A,B", help="Columns for --model to read; else the prose ones.")
@click.option("--upstream", default=DEFAULT_URL, envvar="QCLUST_UPSTREAM", show_default=True, metavar="URL")
# Not the sidecar's own credentials, which are for its profile index only.
@click.option("--username", envvar="QCLUST_LOAD_USERNAME", show_envvar=True)
@click.option("--password", envvar="QCLUST_LOAD_PASSWORD", show_envvar=True)
@click.option("--api-key", envvar="QCLUST_LOAD_API_KEY", show_envvar=True)
@click.option("--ca-cert", envvar="QCLUST_CA_CERT", show_envvar=True, type=click.Path(exists=True, dir_okay=False))
def command(index: str, id_field: str | None, upstream: str, **flags: Any) -> None:
    """Index the rows of FILE, or of standard input if it is -. It reads the same files as `qclust cluster`.

    Each row that the engine rejects is reported, and the others are loaded. With --model, each row also gets its
    embedding, in the field `embedding`, for the option vector_field.
    """
    table = read_file(flags, max_rows=None)
    id_path = table.path(id_field) if id_field else "_id" if "_id" in table.columns() else None
    ids = [text_at(row, id_path) for row in table.rows] if id_path else table.ids
    docs, notes = (table.rows, []) if table.typed else with_numbers(table.rows)
    show_notes(notes)
    if flags["model"]:
        docs = _with_embeddings(docs, table, flags)
    elif flags["fields"]:
        raise InputError("--fields chooses what --model reads. Give a model too, or remove it: every column is loaded.")
    engine = Engine.at(upstream, **{name: flags[name] for name in ("username", "password", "api_key", "ca_cert")})
    console, rejected = Console(stderr=True), 0
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        outcomes = load(engine, index, docs, ids)
        for row, reason in enumerate(progress.track(outcomes, len(table.rows), description="Loading")):
            if reason:
                rejected += 1
                console.out(printable(f"Rejected {table.unit} {table.numbers[row]}: {reason}"), highlight=False)
    click.echo(f"Loaded {len(table.rows) - rejected:,} of {len(table.rows):,} rows into [{index}].")
    if id_path and ids and (blank := ids.count("")):
        click.echo(f"Rows with no [{id_path}]: {blank:,}. Loading again would add copies of those.", err=True)
    if rejected:
        raise click.exceptions.Exit(1)


def _with_embeddings(docs: Sequence[Document], table: Table, flags: dict[str, Any]) -> list[dict[str, Any]]:
    if EMBEDDING in table.columns():
        raise InputError(f"The file already has a column [{EMBEDDING}]. Rename it, or remove --model.")
    options = Options.parse(chosen_options(flags, table))
    columns = prose_columns(table.rows, list(options.boosts()), options.max_chars)
    if not columns:
        raise InputError("No column holds prose for --model to read. Choose some with --fields.")
    embeddings = embed(zip(*columns.values(), strict=True), encoder_of(flags["model"]))
    # Some engines refuse a vector of zeros. Five decimals lose nothing that matters, and are a third of the bytes.
    return [
        {**doc, EMBEDDING: row.astype(float).round(5).tolist()} if row.any() else dict(doc)
        for doc, row in zip(docs, embeddings, strict=True)
    ]

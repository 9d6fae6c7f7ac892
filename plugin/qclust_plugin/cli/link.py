"""`qclust link`: the rows of two files that describe the same things, side by side."""

from pathlib import Path
from typing import IO, Any

import click

from qclust.files import Table, linked_rows
from qclust.records.linkage import link
from qclust_plugin.cli.flags import chosen_options, file_flags, option_flags, read_file
from qclust_plugin.cli.outputs import NEW_FILE, check_output, emit, form_of, sheet_content


@click.command("link")
@file_flags
@click.argument("other", type=click.File("rb"))
@click.option("-o", "--output", type=NEW_FILE, help="Write to this file, as CSV or .xlsx.")
@option_flags("fields")
def command(other: IO[bytes], output: Path | None, **flags: Any) -> None:
    """Pair the rows of FILE with those of OTHER that describe the same thing.

    The files' columns may differ in name and order. The flags on reading a file apply to both.
    """
    form = form_of(output, ["csv", "xlsx"], "csv")
    check_output(output, form, [Path(str(getattr(file, "name", "<stdin>"))) for file in (flags["file"], other)])
    left, right = read_file(flags), read_file(flags | {"file": other})
    links = link(left.rows, right.rows, **chosen_options(flags, Table(left.rows + right.rows, [])))
    emit(sheet_content(linked_rows(left, right, links), form, output, left), form, output)
    alone = (f"{len(table.rows) - len(links):,}" for table in (left, right))
    click.echo(f"Pairs: {len(links):,}. Rows with no partner: {' and '.join(alone)}.", err=True)

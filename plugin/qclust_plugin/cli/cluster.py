"""`qclust cluster`: the tree of a file's rows, with no engine."""

import json
from pathlib import Path
from typing import IO, Any

import click
from rich.console import Console

import qclust
from qclust.records.columns import text_at
from qclust_plugin.cli.flags import chosen_options, file_flags, option_flags, read_file, write_file
from qclust_plugin.cli.render import draw
from qclust_plugin.files import Table, clustered_csv


@click.command("cluster")
@file_flags
@click.option(
    "--format",
    "form",
    type=click.Choice(["tree", "json", "csv", "html"]),
    help="csv is your rows with their cluster added, and html a report.  [default: tree, or as --output's name ends]",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--profile", type=click.File("rb"), metavar="FILE", help="Folders to follow: `qclust profile export`.")
@option_flags()
def command(form: str | None, output: Path | None, profile: IO[bytes] | None, **flags: Any) -> None:
    """Cluster the rows of FILE, or of standard input if it is -.

    FILE is CSV, TSV, Excel, JSON, JSON Lines, plain lines or a saved search response.
    The default finds topics; --metric qgram groups the spellings of one record.
    """
    table = read_file(flags)
    learned = qclust.Profile.from_bytes(profile.read()) if profile else None
    tree = qclust.cluster(table.rows, profile=learned, **chosen_options(flags, table))
    if not tree.fields:
        raise qclust.InputError("No column suits this metric. Choose some with --fields, or another --metric.")
    form = form or (output.suffix[1:].lower() if output else "tree")
    if form == "json":
        text = json.dumps(tree.to_dict()) + "\n"
    elif form == "csv":
        text = clustered_csv(table, tree)
    elif form == "html":
        from qclust_plugin.explorer.report import html_report  # only a report waits for its template engine

        text = html_report(table, tree, Path(str(getattr(flags["file"], "name", "<stdin>"))).name)
    else:
        text = _drawn(table, tree, plain=bool(output))
    if output:
        write_file(output, text, "utf-8-sig" if form == "csv" else "utf-8")
    else:
        click.echo(text.encode(errors="replace"), nl=False)


def _drawn(table: Table, tree: qclust.Tree, plain: bool) -> str:
    def describe(row: int) -> str:
        return " · ".join(filter(None, (text_at(table.rows[row], path)[:200] for path in tree.fields)))

    title = f"Rows: {len(table.rows):,}. Clusters: {len(tree.clusters):,}. Fields: {', '.join(tree.fields)}"
    console = Console(force_terminal=False if plain else None)
    if not console.is_terminal:
        console.width = 200  # a file has no edge to cut labels at
    with console.capture() as captured:
        console.print(draw(tree, title, describe))
    return captured.get()

"""`qclust cluster`: the tree of a file's rows, with no engine."""

import atexit
import gc
import json
from pathlib import Path
from typing import IO, Any

import click
from rich.console import Console

import qclust
from qclust.fields import names_first, text_at
from qclust.files import FORMATS, Table, clustered_csv, clustered_xlsx
from qclust_plugin.cli.flags import chosen_options, file_flags, option_flags, read_file, write_file
from qclust_plugin.cli.models import chosen_namer, model_flag, namer_flags
from qclust_plugin.cli.render import draw

FORMS = ["tree", "json", "csv", "xlsx", "html"]
OTHER_SUFFIXES = {".htm": "html", ".tsv": "csv"}


@click.command("cluster")
@file_flags
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMS),
    help="csv and xlsx are your rows with their cluster, and html a report.  [default: tree, or as --output ends]",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--profile", type=click.File("rb"), metavar="FILE", help="Folders to follow: `qclust profile export`.")
@model_flag
@namer_flags
@option_flags()
def command(form: str | None, output: Path | None, profile: IO[bytes] | None, **flags: Any) -> None:
    """Cluster the rows of FILE, or of standard input if it is -.

    FILE is CSV, TSV, Excel, JSON, JSON Lines, plain lines or a saved search response.
    The default finds topics; --metric qgram groups the spellings of one record.
    """
    source = Path(str(getattr(flags["file"], "name", "<stdin>")))
    if output and output.exists() and source.exists() and output.samefile(source):
        raise qclust.InputError(f"[{output}] is the file to cluster, and would be lost. Give --output another name.")
    form = form or (_form_of(output) if output else "tree")
    if form == "xlsx" and not output:
        raise qclust.InputError("A workbook can't be printed. Name its file with --output.")
    # Loading the library makes many objects and no garbage. Collecting seldom, and not at exit, saves a fifth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    namer, model, table = chosen_namer(flags), flags["model"], read_file(flags)
    learned = qclust.Profile.from_bytes(profile.read(), model) if profile else None
    tree = qclust.cluster(table.rows, profile=learned, model=model, namer=namer, **chosen_options(flags, table))
    if not tree.fields:
        raise qclust.InputError("No column suits this metric. Choose some with --fields, or another --metric.")
    content: str | bytes
    if form == "json":
        content = json.dumps(tree.to_dict()) + "\n"
    elif form == "csv":
        is_tsv = output and output.suffix.lower() == ".tsv"
        content = clustered_csv(table.noting(separator="\t") if is_tsv else table, tree)
    elif form == "xlsx":
        content = clustered_xlsx(table, tree)
    elif form == "html":
        from qclust_plugin.explorer.report import html_report  # only a report waits for its template engine

        content = html_report(table, tree, source.name)
    else:
        paths = tree.fields if flags["fields"] else names_first(tree.fields)  # titles first, to fit the line
        content = _drawn(table, tree, paths, plain=bool(output))
    if output:
        write_file(output, content, "utf-8-sig" if form == "csv" else "utf-8")
    else:
        click.echo(content.encode(errors="replace") if isinstance(content, str) else content, nl=False)


def _form_of(output: Path) -> str:
    """The format that a name promises. One that promises none, such as tree.txt, gets the tree."""
    suffix = output.suffix.lower()
    if (form := OTHER_SUFFIXES.get(suffix, suffix[1:])) in FORMS:
        return form
    if suffix == ".gz" or any(suffix in suffixes for suffixes in FORMATS.values()):
        raise qclust.InputError(
            f"Can't write a {suffix} file. End the name in .csv, .tsv, .xlsx, .json, .html or .txt."
        )
    return "tree"


def _drawn(table: Table, tree: qclust.Tree, paths: list[str], plain: bool) -> str:
    def describe(row: int) -> str:
        return " · ".join(filter(None, (text_at(table.rows[row], path)[:200] for path in paths)))

    title = f"Rows: {len(table.rows):,}. Clusters: {len(tree.clusters):,}. Fields: {', '.join(tree.fields)}"
    console = Console(force_terminal=False if plain else None)
    if not console.is_terminal:
        console.width = 200  # a file has no edge to cut labels at
    with console.capture() as captured:
        console.print(draw(tree, title, describe))
    return captured.get()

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
from qclust.files import Table, clustered_rows, unique_rows
from qclust_plugin.cli.flags import chosen_options, file_flags, option_flags, read_file
from qclust_plugin.cli.models import chosen_namer, model_flag, namer_flags
from qclust_plugin.cli.outputs import NEW_FILE, check_output, emit, form_of, sheet_content
from qclust_plugin.cli.render import draw
from qclust_plugin.cli.review import review_flags, reviewed_tree

FORMS = ["tree", "json", "csv", "xlsx", "html"]


@click.command("cluster")
@file_flags
@click.option(
    "--format",
    "form",
    type=click.Choice(FORMS),
    help="csv and xlsx are your rows with their cluster, and html a report.  [default: tree, or as --output ends]",
)
@click.option("-o", "--output", type=NEW_FILE, help="Write to this file.")
@click.option("--profile", type=click.File("rb"), metavar="FILE", help="Folders to follow: `qclust profile export`.")
@model_flag
@namer_flags
@click.option("--unique", is_flag=True, help="Write one row for each group of duplicates, with its blanks filled.")
@review_flags
@option_flags()
def command(form: str | None, output: Path | None, profile: IO[bytes] | None, unique: bool, **flags: Any) -> None:
    """Cluster the rows of FILE, or of standard input if it is -.

    FILE is CSV, TSV, Excel, JSON, JSON Lines, plain lines or a saved search response.
    The default finds topics, or for a .log file templates; --metric qgram groups the spellings of one record.
    """
    source = Path(str(getattr(flags["file"], "name", "<stdin>")))
    form = form or form_of(output, FORMS, "csv" if unique else "tree")
    check_output(output, form, [source, flags["review"], *flags["decisions"]])
    if unique and (form not in ("csv", "xlsx") or flags["metric"] in (None, "cosine")):
        raise qclust.InputError("--unique writes records as csv or xlsx. Give --metric qgram, and such an --output.")
    # Loading the library makes many objects and no garbage. Collecting seldom, and not at exit, saves a fifth of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    namer, model, table = chosen_namer(flags), flags["model"], read_file(flags)
    learned = qclust.Profile.from_bytes(profile.read(), model) if profile else None
    options = chosen_options(flags, table)
    if flags["review"] or flags["decisions"]:
        if model or namer:
            raise qclust.InputError("Models are for topics, and reviews for duplicates. Remove --model or --llm-url.")
        tree = reviewed_tree(table, options, flags["review"], flags["decisions"])
    else:
        tree = qclust.cluster(table.rows, profile=learned, model=model, namer=namer, **options)
    if not tree.fields:
        raise qclust.InputError("No column suits this metric. Choose some with --fields, or another --metric.")
    content: str | bytes
    if form == "json":
        content = json.dumps(tree.to_dict()) + "\n"
    elif form in ("csv", "xlsx"):
        content = sheet_content((unique_rows if unique else clustered_rows)(table, tree), form, output, table)
    elif form == "html":
        from qclust_plugin.explorer.report import html_report  # only a report waits for its template engine

        content = html_report(table, tree, source.name)
    else:
        paths = tree.fields if flags["fields"] else names_first(tree.fields)  # titles first, to fit the line
        content = _drawn(table, tree, paths, plain=bool(output))
    emit(content, form, output)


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

"""`qclust learn-threshold`: choose rows to label, and learn the threshold from their labels."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import click
from rich.bar import Bar
from rich.console import Console
from rich.table import Table as Chart

from qclust import InputError, Options
from qclust.fields import text_at
from qclust.files import Table
from qclust.threshold import Curve, rows_to_label, threshold_curve
from qclust_plugin.cli.flags import chosen_options, file_flags, option_flags, read_file
from qclust_plugin.cli.outputs import NEW_FILE, emit, form_of, sheet_content

ROW = "qclust.row"  # the sample's column that points back into FILE
DISTANCE_OPTIONS = "fields max_chars metric vector_field mask_digits linkage language stop_words query"


@click.command("learn-threshold")
@file_flags
@click.option("--label", default="label", metavar="COLUMN", show_default=True, help="Rows that share it are alike.")
@click.option("--write-sample", type=NEW_FILE, help="Write rows to label, as CSV or .xlsx.")
@click.option("--sample-size", type=click.IntRange(2), default=100, show_default=True, help="Rows in that sample.")
@click.option("--labels", type=click.File("rb"), help="The sample, once it is labelled.")
@option_flags(*DISTANCE_OPTIONS.split())
def command(label: str, write_sample: Path | None, sample_size: int, labels: IO[bytes] | None, **flags: Any) -> None:
    """Learn the --threshold for FILE from the rows that have a label; the others may be blank.

    With no labels yet, --write-sample chooses the rows most worth labelling, and --labels reads them back.
    """
    table = read_file(flags)
    options = chosen_options(flags, table)
    if write_sample:
        return _write_sample(table, label, sample_size, write_sample, options)
    labelled = read_file({"file": labels, "header": True}) if labels else table
    try:
        label = labelled.path(label)
    except InputError as error:
        raise InputError(f"{error} Name the labels with --label, or start with --write-sample.") from None
    if label in Options.parse(options).boosts():
        raise InputError(f"[{label}] is the label, so it would give the answer away. Take it out of --fields.")
    names = [" ".join(text_at(row, label).casefold().split()) for row in labelled.rows]
    if labels:
        names = _in_place(names, labelled, table)
    curve = threshold_curve([_without(row, label) for row in table.rows], names, **options)
    Console().print(_chart(curve))
    click.echo(f"Best threshold: {curve.best():g}, with F {curve.scores.max():.3f} on {sum(map(bool, names)):,} labels")
    if not labels and "fields" not in options:  # or else clustering would read the label too
        options["fields"] = curve.fields
    click.echo(f"Use: {_as_flags(options | {'threshold': f'{curve.best():g}'})}")
    return None


def _write_sample(table: Table, label: str, size: int, path: Path, options: dict[str, Any]) -> None:
    if path.exists():
        raise InputError(f"[{path}] exists, and may hold your labels. Remove it, or choose another name.")
    rows = rows_to_label([_without(row, label) for row in table.rows], size, **options)
    own = {name: [table.rows[row].get(name) for row in rows] for name in [label, *table.columns()]}
    columns = own | {ROW: [table.numbers[row] for row in rows]}
    sample = [list(columns), *zip(*columns.values(), strict=True)]
    form = form_of(path, ["csv", "xlsx"], "csv")
    emit(sheet_content(sample, form, path, table), form, path)
    click.echo(f"Wrote {len(rows)} rows to {path}, with similar ones side by side.")
    click.echo(f"Fill in [{label}]: one name for rows that belong together, and a name of its own for every other row.")
    click.echo(f"Then run this command again, with --labels {shlex.quote(str(path))} in place of --write-sample.")


def _in_place(names: list[str], sample: Table, table: Table) -> list[str]:
    """The sample's labels, as one for each row of the file."""
    column = sample.path(ROW)
    by_number = {text_at(row, column): name for row, name in zip(sample.rows, names, strict=True)}
    if strays := by_number.keys() - set(map(str, table.numbers)):
        raise InputError(f"The sample names {table.unit} [{min(strays)}], which the file lacks. Give its own file.")
    return [by_number.get(str(number), "") for number in table.numbers]


def _without(row: Mapping[str, Any], path: str) -> dict[str, Any]:
    return {
        key: _without(value, path.removeprefix(f"{key}.")) if _holds(key, value, path) else value
        for key, value in row.items()
        if key != path
    }


def _holds(key: str, value: Any, path: str) -> bool:
    return isinstance(value, Mapping) and path.startswith(f"{key}.")


def _chart(curve: Curve) -> Chart:
    chart, best = Chart("Threshold", "F", "", "", box=None), curve.best()
    for threshold, score in zip(curve.thresholds, curve.scores, strict=True):
        bar = Bar(1, 0, score, width=50, color="green" if threshold == best else "cyan")
        chart.add_row(f"{threshold:g}", f"{score:.3f}", bar, "best" * bool(threshold == best))
    return chart


def _as_flags(options: dict[str, Any]) -> str:
    words = []
    for name, value in options.items():
        words.append(f"--{name.replace('_', '-')}")
        if value is not True:
            words.append(",".join(value) if isinstance(value, list) else str(value))
    return shlex.join(words)

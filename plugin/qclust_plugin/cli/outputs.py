"""Where a command's result goes, and in which format."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from qclust import InputError
from qclust.files import FORMATS, Table, to_csv, to_xlsx
from qclust_plugin.cli.flags import write_file

NEW_FILE = click.Path(dir_okay=False, path_type=Path)
SUFFIXES = {".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".json": "json", ".html": "html", ".htm": "html"}


def form_of(output: Path | None, forms: Sequence[str], default: str) -> str:
    """The format that a name promises. One that promises none, such as tree.txt, gets the default."""
    suffix = output.suffix.lower() if output else ""
    if SUFFIXES.get(suffix) in forms:
        return SUFFIXES[suffix]
    if suffix in (".gz", *SUFFIXES) or any(suffix in suffixes for suffixes in FORMATS.values()):
        possible = ", ".join(ending for ending, form in SUFFIXES.items() if form in forms)
        raise InputError(f"Can't write a {suffix} file. End the name in {possible} or .txt.")
    return default


def check_output(output: Path | None, form: str, others: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, an output that can't be written or would replace one of the other files."""
    if not output:
        if form == "xlsx":
            raise InputError("A workbook can't be printed. Name its file with --output.")
        return
    for other in filter(None, others):
        if output.samefile(other) if output.exists() and other.exists() else output.resolve() == other.resolve():
            raise InputError(f"[{output}] is in use as another file, and would be lost. Give --output another name.")


def sheet_content(rows: Iterable[Sequence[Any]], form: str, output: Path | None, source: Table) -> str | bytes:
    """A workbook, or CSV with the separator of the file that the rows came from."""
    if form == "xlsx":
        return to_xlsx(rows)
    return to_csv(rows, "\t" if output and output.suffix.lower() == ".tsv" else source.layout.separator or ",")


def emit(content: str | bytes, form: str, output: Path | None) -> None:
    if output:
        write_file(output, content, "utf-8-sig" if form == "csv" else "utf-8")
    else:
        click.echo(content.encode(errors="replace") if isinstance(content, str) else content, nl=False)

"""The flags that the commands on files share: how to read the file, and the library's options."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, TypeVar

import click

from qclust import InputError, Options
from qclust.display import printable
from qclust.files import FORMATS, MAX_BYTES, MAX_ROWS, Table, read_table
from qclust.files.reader import is_log_name

Command = TypeVar("Command", bound=Callable[..., Any])

_TYPES = {"integer": int, "number": float}


def file_flags(command: Command) -> Command:
    """FILE, and how to read it. Hand the values to `read_file`."""
    flags = [
        click.argument("file", type=click.File("rb")),
        click.option("--input", "kind", type=click.Choice(list(FORMATS)), help="The file's format, if misjudged."),
        click.option("--encoding", metavar="NAME", help="The text's encoding, if misjudged."),
        click.option("--separator", metavar="CHAR", help="What divides columns, if misjudged: also tab, or none."),
        click.option("--sheet", metavar="NAME", help="The workbook's sheet; the largest unless given."),
        click.option("--header/--no-header", default=None, help="Whether a row names the columns, if misjudged."),
        click.option("--header-row", type=click.IntRange(1), metavar="N", help="The line or row that names them."),
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command


def option_flags(*names: str) -> Callable[[Command], Command]:
    """A flag for each of these options, or for all. Hand the values to `chosen_options`."""

    def decorate(command: Command) -> Command:
        for name, schema in reversed(Options.schema().items()):
            if name in names or not names:
                command = _flag(name, schema)(command)
        return command

    return decorate


def read_file(flags: dict[str, Any], max_rows: int | None = MAX_ROWS) -> Table:
    file: IO[bytes] = flags["file"]
    how: dict[str, Any] = {name: flags.get(name) for name in ("kind", "encoding", "separator", "sheet")}
    how["header"] = flags.get("header_row") or flags.get("header")
    how["is_log"] = flags.get("metric") == "template"
    table = read_table(file.read(MAX_BYTES + 1), _file_name(flags), max_rows=max_rows, **how)
    show_notes(table.notes)
    return table


def show_notes(notes: list[str]) -> None:
    for note in notes:
        click.echo(printable(note), err=True)


def chosen_options(flags: dict[str, Any], table: Table) -> dict[str, Any]:
    """The options that were given, with columns named as the file names them. A .log file's metric is template."""
    schema = Options.schema()
    options: dict[str, Any] = {"metric": "template"} if is_log_name(_file_name(flags)) else {}
    for name, value in flags.items():
        if name in schema and value is not None and value is not False and value != ():
            is_list = schema[name].get("type") == "array"
            options[name] = [part for item in value for part in _parts(item, table)] if is_list else value
    if "fields" in options:
        boosts = Options.parse(options).boosts()
        options["fields"] = [table.path(path) + f"^{boost:g}" * (boost != 1) for path, boost in boosts.items()]
    return options | {name: table.path(options[name]) for name in ("label_field", "vector_field") if name in options}


def write_file(path: Path, content: str | bytes, encoding: str = "utf-8") -> None:
    try:
        path.write_bytes(content.encode(encoding, errors="replace") if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"Can't write [{path}]: {error.strerror}.") from None


def _file_name(flags: dict[str, Any]) -> str:
    return str(getattr(flags["file"], "name", ""))


def _flag(name: str, schema: dict[str, Any]) -> Callable[[Command], Command]:
    flag, kind, text = f"--{name.replace('_', '-')}", schema.get("type", ""), schema["description"]
    if kind == "boolean":
        return click.option(flag, is_flag=True, help=text)
    if kind == "array":
        return click.option(flag, multiple=True, metavar="A,B", help=text)
    if schema["default"]:
        text += f"  [default: {schema['default']}]"
    choices = click.Choice(schema["enum"], case_sensitive=False) if "enum" in schema else None
    return click.option(flag, type=choices or _TYPES.get(kind, str), help=text)


def _parts(item: str, table: Table) -> list[str]:
    """A list is repeated flags or is separated by commas, unless a column has one in its name."""
    return [item] if item in table.rows[0] else [part.strip() for part in item.split(",") if part.strip()]

"""`qclust profile`: manage your profiles through a running sidecar, as the user whom the engine knows you as."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, get_args

import click
import msgspec
from rich.console import Console
from rich.progress import Progress
from rich.tree import Tree

import qclust
from qclust import InputError
from qclust.display import printable
from qclust.options import Metric
from qclust.profiles.folders import folder_name
from qclust_index.engine import Engine, Json
from qclust_index.errors import HttpError
from qclust_index.filing.entries import check_name
from qclust_plugin.cli.flags import option_flags, write_file
from qclust_plugin.cli.models import chosen_namer, namer_flags
from qclust_plugin.cli.render import line, with_branches

SHOWN_FAILURES = 20  # about a screenful; the rest are only counted

name_argument = click.argument("name", type=check_name)
index_argument = click.argument("index")
ids_argument = click.argument("ids", nargs=-1, required=True)


class Remote:
    """The profile routes of a sidecar."""

    def __init__(self, url: str, **credentials: Any) -> None:
        self._sidecar = Engine.at(url, timeout=600, **credentials)

    def raw(self, method: str, route: str, body: Any = b"") -> bytes:
        try:
            return self._sidecar.raw(method, f"/_qclust/profiles/{route}", body)
        except HttpError as error:
            hint = " Give --username and --password, or --api-key." if error.status == 401 else ""
            if "no handler found" in error.reason or "[_qclust]" in error.reason:
                raise InputError("That is the engine. Give the sidecar's URL in --url.") from None
            raise InputError(printable(error.reason) + hint) from None

    def ask(self, method: str, route: str, body: Any = b"") -> Json:
        reply = msgspec.json.decode(self.raw(method, route, body))
        if "notice" in reply:
            click.echo(printable(reply["notice"]))
        return reply

    def post(self, name: str, action: str, **body: Any) -> Json:
        return self.ask("POST", f"{name}/_{action}", body)


@click.group("profile")
@click.option("--url", default="http://localhost:9201", envvar="QCLUST_URL", show_default=True, help="The sidecar.")
@click.option("--username", envvar="QCLUST_PROFILE_USERNAME", show_envvar=True)
@click.option("--password", envvar="QCLUST_PROFILE_PASSWORD", show_envvar=True)
@click.option("--api-key", envvar="QCLUST_PROFILE_API_KEY", show_envvar=True)
@click.option("--ca-cert", envvar="QCLUST_CA_CERT", show_envvar=True, type=click.Path(exists=True, dir_okay=False))
@click.pass_context
def command(context: click.Context, **connection: Any) -> None:
    """Manage your folders, through a running sidecar."""
    context.obj = Remote(**connection)


@command.command("list")
@click.pass_obj
def list_profiles(remote: Remote) -> None:
    """List your profiles."""
    lines = [f"{each['name']}\t{each['filings']:,} filed" for each in remote.ask("GET", "")["profiles"]]
    click.echo("\n".join(lines) or "You have no profiles. `qclust profile file` starts one.")


@command.command()
@name_argument
@click.pass_obj
def show(remote: Remote, name: str) -> None:
    """Draw a profile's folders."""
    _draw(remote, name)


def _draw(remote: Remote, name: str) -> None:
    profile = remote.ask("GET", name)
    title = f"{name}: {profile['filings']:,} filed" + ", kept topics" * profile["kept"]
    if stored := profile["threshold"]:
        title += f", {stored['metric']} threshold {stored['threshold']:g}"
    if profile["bindings"]:
        title += f", bound to {', '.join(profile['bindings'])}"
    drawing = Tree(line(title, "bold"), guide_style="dim")
    Console().print(with_branches(drawing, profile["folders"], "name", "filings", "folders"))


@command.command()
@name_argument
@click.argument("folder")
@index_argument
@click.argument("ids", nargs=-1)
@click.option("--filter", "query", metavar="JSON", help="In place of IDS: a query, such as a bucket's filter.")
@click.pass_obj
def file(remote: Remote, name: str, folder: str, index: str, ids: tuple[str, ...], query: str | None) -> None:
    """File documents in a folder, such as sport/hockey."""
    if bool(ids) == bool(query):
        raise InputError("Give the documents' ids, or --filter.")
    which = {"filter": _query(query)} if query else _docs(index, ids)
    click.echo(f"Filed {remote.post(name, 'file', folder=folder, index=index, **which)['filed']:,}.")


@command.command()
@name_argument
@index_argument
@click.option("--filter", "within", metavar="JSON", help="A query for the documents to draw from; else all.")
@click.option("--sample-size", type=int, help="Documents drawn.  [default: 2000]")
@option_flags("fields", "clusters", "max_depth", "min_cluster_size", "language", "stop_words", "blocked_labels")
@namer_flags
@click.pass_obj
def adopt(remote: Remote, name: str, index: str, within: str | None, **flags: Any) -> None:
    """Keep an index's topics as folders. Run again, it adds those that fit no folder yet."""
    namer = chosen_namer(flags)
    options = {key: value for key, value in flags.items() if not key.startswith("llm_") and value not in (None, ())}
    lists = {
        key: [part.strip() for part in ",".join(value).split(",")]
        for key, value in options.items()
        if isinstance(value, tuple)
    }
    reply = remote.post(name, "adopt", index=index, query=within and _query(within), **options | lists)
    if namer:
        _rename(remote, name, reply["topics"], namer)
    click.echo(f"Filed {reply['filed']:,} of {reply['sampled']:,} documents in {len(reply['topics']):,} new folders.")
    _draw(remote, name)


def _rename(remote: Remote, name: str, new: list[Json], namer: "qclust.ChatNamer") -> None:
    """The language model is asked from here, since the sidecar never calls one."""
    from qclust.namers.briefing import Topic
    from qclust.namers.renaming import usable_labels

    places = {each["folder"]: place for place, each in enumerate(new)}
    topics = [Topic(each["phrases"], each["texts"], places.get(each["folder"].rpartition("/")[0])) for each in new]
    taken = {*places, *(folder["path"] for folder in remote.ask("GET", name)["folders"])}

    def moved(place: int, label: str) -> str:
        return "".join(new[place]["folder"].rpartition("/")[:2]) + folder_name(label)

    # Moving onto a folder would merge the two. Children go first, while their paths are still those of the reply.
    labels = usable_labels(topics, namer, lambda place, label: moved(place, label) not in taken)
    for place, label in reversed(list(enumerate(labels))):
        if label:
            remote.post(name, "move_folder", folder=new[place]["folder"], to=moved(place, label))


@command.command()
@name_argument
@click.argument("index", required=False)
@click.pass_obj
def resample(remote: Remote, name: str, index: str | None) -> None:
    """Draw the sample of unfiled documents again: from INDEX, or else from where the filings came."""
    click.echo(f"The sample now holds {remote.post(name, 'resample', index=index)['sampled']:,} documents.")


@command.command()
@name_argument
@index_argument
@ids_argument
@click.pass_obj
def unfile(remote: Remote, name: str, index: str, ids: tuple[str, ...]) -> None:
    """Take documents out of their folders."""
    click.echo(f"Unfiled {remote.post(name, 'unfile', **_docs(index, ids))['unfiled']:,}.")


@command.command("move-folder")
@name_argument
@click.argument("folder")
@click.argument("to")
@click.pass_obj
def move_folder(remote: Remote, name: str, folder: str, to: str) -> None:
    """Rename, move or merge a folder. TO is its whole new path."""
    click.echo(f"Moved {remote.post(name, 'move_folder', folder=folder, to=to)['moved']:,}.")


@command.command("delete-folder")
@name_argument
@click.argument("folder")
@click.pass_obj
def delete_folder(remote: Remote, name: str, folder: str) -> None:
    """Unfile all that is in a folder and below it."""
    click.echo(f"Unfiled {remote.post(name, 'delete_folder', folder=folder)['unfiled']:,}.")


@command.command()
@name_argument
@click.pass_obj
def delete(remote: Remote, name: str) -> None:
    """Delete a profile and its bindings."""
    remote.ask("DELETE", name)
    click.echo(f"Deleted [{name}].")


@command.command()
@name_argument
@click.argument("value", type=float, required=False)
@click.option("--metric", type=click.Choice(get_args(Metric), case_sensitive=False), default="qgram", show_default=True)
@click.option("--remove", is_flag=True)
@click.pass_obj
def threshold(remote: Remote, name: str, value: float | None, metric: str, remove: bool) -> None:
    """Keep a threshold, as from `qclust learn-threshold`."""
    if remove != (value is None) or not 0 <= (value or 0) < float("inf"):
        raise InputError("Give a threshold of 0 or more, or --remove.")
    remote.post(name, "threshold", threshold=value, metric=metric)
    click.echo("Removed." if remove else f"Searches with [{name}] and {metric} now merge up to {value:g}.")


@command.command()
@name_argument
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.pass_obj
def export(remote: Remote, name: str, output: Path | None) -> None:
    """Print a profile, for `import` or `qclust cluster --profile`."""
    saved = remote.raw("GET", f"{name}/_export")
    if output:
        write_file(output, saved.decode())
    else:
        click.echo(saved)


@command.command("import")
@name_argument
@click.argument("source", metavar="FILE", type=click.File("rb"))
@click.pass_obj
def import_profile(remote: Remote, name: str, source: IO[bytes]) -> None:
    """Add an export's filings to a profile."""
    click.echo(f"Filed {remote.ask('POST', f'{name}/_import', source.read())['filed']:,}.")


@command.command()
@name_argument
@index_argument
@click.pass_obj
def bind(remote: Remote, name: str, index: str) -> None:
    """File what is written to an index, alias or data stream."""
    remote.post(name, "bind", index=index)
    click.echo(f"For the documents that are there already: qclust profile apply {name} {index}")


@command.command()
@name_argument
@index_argument
@click.pass_obj
def unbind(remote: Remote, name: str, index: str) -> None:
    """Stop filing an index. Its documents keep their folders."""
    remote.post(name, "unbind", index=index)
    click.echo(f"Unbound [{index}].")


@command.command()
@name_argument
@index_argument
@click.option("--slices", type=click.IntRange(1, 64), default=2, show_default=True, help="Scans side by side.")
@click.option("--size", type=click.IntRange(1, 1_000), default=500, show_default=True, help="Documents in a batch.")
@click.pass_obj
def apply(remote: Remote, name: str, index: str, slices: int, size: int) -> None:
    """File what a bound index already holds. It is safe to interrupt and run again."""
    console, stop = Console(stderr=True), threading.Event()

    def scan(part: int) -> Counter[str]:
        task, cursor, counts = progress.add_task(f"Slice {part + 1}", total=None), None, Counter[str]()
        while not stop.is_set():
            batch = remote.post(name, "apply", index=index, slice=part, slices=slices, size=size, cursor=cursor)
            for failure in batch["failures"][: max(SHOWN_FAILURES - counts["failed"], 0)]:
                console.out(printable(f"Failed {failure}"), highlight=False)
            counts.update({key: batch[key] for key in ("updated", "unchanged", "skipped")})
            counts["failed"] += len(batch["failures"])
            progress.update(task, total=batch["total"], completed=counts.total())
            if not (cursor := batch["cursor"]):
                break
        return counts

    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        pool = ThreadPoolExecutor(slices)
        try:
            counts = sum(pool.map(scan, range(slices)), Counter[str]())
        finally:
            stop.set()
    click.echo(f"Updated {counts['updated']:,}, and {counts['unchanged']:,} needed no change.")
    if counts["skipped"]:
        click.echo(f"Skipped {counts['skipped']:,} that changed meanwhile or can't be read. Another run retries them.")
    if counts["failed"]:
        raise InputError(f"The engine refused {counts['failed']:,}, which stay as they were.")


@command.command()
@index_argument
@ids_argument
@click.pass_obj
def erase(remote: Remote, index: str, ids: tuple[str, ...]) -> None:
    """For operators: remove documents from everyone's profiles."""
    click.echo(f"Erased {remote.ask('POST', '_erase', _docs(index, ids))['erased']:,} copies.")


def _query(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError as error:
        raise InputError(f"--filter is not JSON: {error}") from None


def _docs(index: str, ids: tuple[str, ...]) -> Json:
    return {"docs": [{"_index": index, "_id": each} for each in ids]}

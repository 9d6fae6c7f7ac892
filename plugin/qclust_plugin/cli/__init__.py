"""The `qclust` command. Each subcommand is the `command` of the module of its name, imported only when it is run."""

from importlib import import_module
from typing import Any

import click

from qclust import InputError
from qclust.progress import progress_bars
from qclust_index.errors import HttpError

COMMANDS = {
    "cluster": "Cluster the rows of a file and print the tree.",
    "demo": "Try qclust on a local engine with a small real corpus.",
    "learn-threshold": "Learn a merge threshold from labelled records.",
    "link": "Pair the rows of two files that describe the same things.",
    "load": "Load a file into an index.",
    "profile": "Manage your folders, and file an index by them.",
    "serve": "Run the sidecar in front of Elasticsearch or OpenSearch.",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return import_module(f"{__name__}.{name.replace('-', '_')}").command if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with progress_bars():
                return super().invoke(ctx)
        except (InputError, HttpError) as error:
            raise click.ClickException(str(error)) from None


@click.group("qclust", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qclust")
def main() -> None:
    """Cluster search results, or the rows of a file, into a labelled tree of facets."""

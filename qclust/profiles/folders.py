"""Folder names: paths such as "sport/hockey"."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from qclust.documents import is_missing
from qclust.errors import InputError
from qclust.tree import Node

MAX_FOLDERS = 1_000
MAX_LEVELS = 10
MAX_LENGTH = 256

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def check_folder(name: object) -> str:
    """The name without stray spaces and slashes. Raises `InputError` if it can't be a folder's."""
    if not isinstance(name, str):
        raise InputError(f"A folder can't be {repr(name)[:80]}. Give a path such as sport/hockey.")
    parts = [" ".join(part.split()) for part in unicodedata.normalize("NFC", name).strip().strip("/").split("/")]
    folder = "/".join(parts)
    if len(parts) > MAX_LEVELS or len(folder) > MAX_LENGTH:
        raise InputError(
            f"A folder has at most {MAX_LEVELS} levels and {MAX_LENGTH} characters: {name[:80]!r} has more."
        )
    if not all(parts) or _UNPRINTABLE.search(folder):
        raise InputError(
            f"Folder {name!r} has an empty level or a control character. Give a path such as sport/hockey."
        )
    return folder


def check_folders(folders: Iterable[str | None], documents: int) -> list[str | None]:
    """A tidy name for each document, or None where the name is None or blank."""
    if isinstance(folders, str | bytes) or not isinstance(folders, Iterable):
        raise InputError(f"Folders come as a list with one for each document, not as one {type(folders).__name__}.")
    checked = [None if _is_blank(name) else check_folder(name) for name in folders]
    if len(checked) != documents:
        raise InputError(
            f"There are {documents} documents but {len(checked)} folders. Give None where one isn't filed."
        )
    if len(set(checked) - {None}) > MAX_FOLDERS:
        raise InputError(
            f"Documents can be filed in at most {MAX_FOLDERS:,} folders. Merge some, or split the profile."
        )
    return checked


def _is_blank(name: object) -> bool:
    return not name.strip() if isinstance(name, str) else not isinstance(name, Iterable) and is_missing(name)


def as_folders(clusters: Iterable[Node], above: str = "") -> Iterator[tuple[Node, str]]:
    """Each cluster, parents first, with the folder that it is or would become."""
    for cluster in clusters:
        folder = cluster.folder or check_folder(f"{above}/{folder_name(cluster.label)}")
        yield cluster, folder
        yield from as_folders(cluster.children, folder)


def folder_name(label: str) -> str:
    """A label as one level of a path. Three such levels fit in MAX_LENGTH."""
    return _UNPRINTABLE.sub(" ", label).replace("/", "-")[:80]


def ancestry(folder: str | None) -> list[str]:
    """The folders from the top down to this one: "a/b" gives "a" and "a/b"."""
    return list(accumulate(folder.split("/"), "{}/{}".format)) if folder else []


def with_ancestors(folders: Iterable[str | None]) -> list[str]:
    """These folders and all above them, sorted."""
    return sorted({above for folder in set(folders) for above in ancestry(folder)})


def is_within(folder: str | None, above: str | None) -> bool:
    """Whether `folder` is `above` or lies below it. Everything is within None."""
    return above is None or f"{folder or ''}/".startswith(f"{above}/")

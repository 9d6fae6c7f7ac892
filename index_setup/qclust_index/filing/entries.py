"""What a profile is made of, as it is stored and exported, and its limits."""

import hashlib
import re
from collections import Counter
from typing import Annotated, Any, NamedTuple, Protocol, Self, TypeVar

import msgspec
from msgspec import Meta, field

from qclust import InputError
from qclust.profiles import saved
from qclust.profiles.folders import MAX_FOLDERS, ancestry, check_folder
from qclust.profiles.saved import SavedProfile, Threshold
from qclust_index.engine import Identity
from qclust_index.errors import HttpError

FORMAT = 1  # of the documents in the profile index
MAX_FILINGS = 10_000  # the most hits that one search returns
MAX_TEXT = 8_000  # characters of one document, over all its fields
NO_INDEX = "imported"  # stands for the index of documents that come from a profile saved by the library

Name = Annotated[str, Meta(min_length=1, max_length=512)]


class Routed(Protocol):
    @property
    def routing(self) -> str | None: ...


T = TypeVar("T", bound=Routed)


class Key(NamedTuple):
    """Which profile is meant."""

    owner: str
    name: str

    def __str__(self) -> str:
        return self.name


class Address(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    index: Name = field(name="_index")
    id: Name = field(name="_id")
    routing: Name | None = field(name="_routing", default=None)

    def identity(self) -> Identity:
        return self.index, self.id, self.routing

    def among(self, namesakes: list[T]) -> list[T]:
        """The documents with this id that have this routing. If it has none and they all have one, all of them."""
        exact = [each for each in namesakes if each.routing == self.routing]
        return exact if exact or self.routing else namesakes


class Origin(Address, frozen=True, kw_only=True):
    """A document's concrete address, and the aliases, data streams or patterns through which it was read."""

    names: tuple[str, ...] = ()


class Entry(Origin, frozen=True, kw_only=True):
    """A filed document or, with no folder, one of the unfiled sample. It has its text, so it outlives the original."""

    folder: str | None = None
    text: dict[str, str]


class Export(SavedProfile, frozen=True, kw_only=True):
    """A saved profile, with each document's address besides."""

    addresses: list[Origin] | None = None

    @classmethod
    def of(cls, entries: list[Entry], threshold: Threshold | None, kept: bool) -> Self:
        return cls(
            qclust_profile=saved.FORMAT,
            threshold=threshold,
            kept=kept,
            docs=[entry.text for entry in entries],
            folders=[entry.folder for entry in entries],
            addresses=[
                Origin(index=each.index, id=each.id, routing=each.routing, names=each.names) for each in entries
            ],
        )

    def entries(self) -> list[Entry]:
        """Its documents, checked and cut to length, since an export may come from anywhere."""
        if self.qclust_profile != saved.FORMAT:
            raise InputError(f"The export has format {self.qclust_profile}, and this qclust reads {saved.FORMAT}.")
        addresses = self.addresses or [Origin(index=NO_INDEX, id=digest(text)) for text in self.docs]
        if not len(self.docs) == len(self.folders) == len(addresses):
            raise InputError("The export's [docs], [folders] and [addresses] differ in length. Export it again.")
        return [
            Entry(**msgspec.structs.asdict(address), folder=check_folder(folder) if folder else None, text=cut(text))
            for address, folder, text in zip(addresses, self.folders, self.docs, strict=True)
        ]


def check_name(name: Any) -> str:
    if not (isinstance(name, str) and re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", name)):
        raise InputError(
            f"A profile can't be named [{str(name)[:80]}]. "
            "Use up to 64 lower-case letters, digits, - and _, and start with a letter or digit."
        )
    return name


def check_format(found: float) -> None:
    if found > FORMAT:
        reason = f"The profile has format {found:.0f}, and this qclust reads format {FORMAT}. Upgrade qclust."
        raise HttpError(409, "profile_format_exception", reason)


def check_size(filings: int, folders: int = 0) -> None:
    for count, limit, kind in (filings, MAX_FILINGS, "filings"), (folders, MAX_FOLDERS, "folders"):
        if count > limit:
            raise InputError(
                f"A profile holds at most {limit:,} {kind}, and this would make more. "
                "Unfile some documents, or start another profile."
            )


def cut(text: dict[str, str]) -> dict[str, str]:
    """The first MAX_TEXT characters, field names counted."""
    kept, room = {}, MAX_TEXT
    for name, value in text.items():
        if (room := room - len(name)) <= 0:
            break
        kept[name] = value[:room]
        room -= len(value)
    return kept


def digest(*values: Any) -> str:
    return hashlib.blake2b(msgspec.json.encode(values), digest_size=16).hexdigest()


def folder_tree(filings: dict[str, int]) -> list[dict[str, Any]]:
    """Nested folders, from the number of documents filed directly in each."""
    totals: Counter[str] = Counter()
    for folder, count in filings.items():
        totals.update(dict.fromkeys(ancestry(folder), count))
    below: dict[str, list[dict[str, Any]]] = {folder: [] for folder in ["", *totals]}
    for folder in sorted(totals, key=str.casefold):
        parent, _, name = folder.rpartition("/")
        below[parent].append({"name": name, "path": folder, "filings": totals[folder], "folders": below[folder]})
    return below[""]

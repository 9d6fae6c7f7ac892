"""A user's folders: the filings, which are the truth, and the model that is derived from them."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, TypedDict

import msgspec
import numpy as np

from qclust.documents import Document, as_documents
from qclust.errors import InputError
from qclust.hierarchy.hints import Hints
from qclust.options import Metric, Options
from qclust.profiles.classifier import Classifier
from qclust.profiles.folders import check_folders, membership, with_ancestors
from qclust.profiles.learning import FEW
from qclust.profiles.reading import READING_OPTIONS, Content, Texts, content, read, reading_options
from qclust.text.vectors import unit

FORMAT = 1
MAX_UNFILED = 2_000
FILED_VOTES = 4  # against one for a guess
LEAST_TRUST = 0.4
FOLDER_SHARE = 0.1  # of the cosine, between documents that are sure of their folders


class Threshold(TypedDict):
    metric: Metric
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1e300)]


class _Version(msgspec.Struct):
    qclust_profile: int


class _Stored(_Version):
    options: dict[str, Any]
    threshold: Threshold | None
    docs: list[Texts]
    folders: list[str | None]


class Profile:
    """What one user's filings teach. Make one with `learn` or `load`; it never changes, and threads may share it."""

    def __init__(self, stored: _Stored) -> None:
        self._stored = stored
        self._options = reading_options(stored.options)
        self._filed = {
            content(texts): folder for texts, folder in zip(stored.docs, stored.folders, strict=True) if folder
        }
        self.threshold = stored.threshold
        self.folders = with_ancestors(stored.folders)
        self._classifier = Classifier(stored.docs, stored.folders, self._options) if self._filed else None

    @classmethod
    def learn(
        cls,
        docs: Iterable[str | Document | None],
        folders: Iterable[str | None],
        *,
        threshold: Mapping[str, Any] | None = None,
        **given: Any,
    ) -> Self:
        """Learn from `folders[i]`, a path such as "sport/hockey", or None where document i isn't filed.

        Pass unfiled documents too: they show what the folders have in common with the rest, and what lies outside.
        The options are `fields`, `max_chars`, `language` and `stop_words`. `threshold` is one to keep for
        `cluster`, as `{"metric": "qgram", "threshold": 0.4}`. Of one text filed twice, the later filing counts.
        """
        options, documents = reading_options(given), as_documents(docs)
        fields = options.boosts()
        rows: dict[Content, tuple[Texts, str | None]] = {}
        for doc, folder in zip(documents, check_folders(folders, len(documents)), strict=True):
            if (texts := read(doc, fields, options.max_chars)) and (folder or content(texts) not in rows):
                rows[content(texts)] = texts, folder
        # A checksum's order is a fair draw that the order of the documents can't change.
        ordered = [rows[key] for key in sorted(rows, key=lambda key: (zlib.crc32(ascii(key).encode()), key))]
        kept = [row for row in ordered if row[1]] + [row for row in ordered if not row[1]][:MAX_UNFILED]
        settings = {name: getattr(options, name) for name in READING_OPTIONS}
        return cls(_Stored(FORMAT, settings, _checked(threshold), [row[0] for row in kept], [row[1] for row in kept]))

    @staticmethod
    def read(doc: str | Document | None, **given: Any) -> Texts:
        """The text that a filing keeps, by field. Learning from it is the same as learning from the document."""
        options = reading_options(given)
        return read(as_documents([doc])[0], options.boosts(), options.max_chars)

    def classify(self, docs: Iterable[str | Document | None]) -> list[str | None]:
        """Each document's folder: a parent if that is all that's clear, and None if it belongs in none."""
        return self.hints(as_documents(docs)).homes

    def hints(self, docs: Sequence[Document], filed: Sequence[str | None] | None = None) -> Hints:
        """What the pipeline needs to know. `filed` is the caller's word on each document, which comes first."""
        fields = self._options.boosts()
        texts = [read(doc, fields, self._options.max_chars) for doc in docs]
        known = [
            told or self._filed.get(content(each)) for told, each in zip(filed or repeat(None), texts, strict=False)
        ]
        is_filed = np.array([folder is not None for folder in known], bool)
        if self._classifier is None:
            return Hints(
                known, is_filed, np.where(is_filed, np.float32(FILED_VOTES), 1), np.zeros((len(docs), 0), np.float32)
            )
        chances = self._classifier.chances(texts)
        homes = [folder or guess for folder, guess in zip(known, self._classifier.decide(chances), strict=True)]
        chances[is_filed] = membership([folder for folder in known if folder], self.folders).toarray()
        leaning = unit(chances) * np.sqrt(FOLDER_SHARE * chances.max(axis=1, keepdims=True))
        # With few filings the classifier misses many members, so its "no folder" counts for less.
        trust = max(LEAST_TRUST, len(self._filed) / (len(self._filed) + FEW))
        votes = np.select([is_filed, np.array(homes, bool)], [FILED_VOTES, 1], trust)
        return Hints(homes, is_filed, votes.astype(np.float32), leaning)

    def to_bytes(self) -> bytes:
        """JSON that holds the filings and no model, so that every later release can open it."""
        return msgspec.json.encode(self._stored)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            if (version := msgspec.json.decode(data, type=_Version).qclust_profile) != FORMAT:
                raise InputError(f"This profile has format {version}, and this release reads {FORMAT}. Upgrade qclust.")
            stored = msgspec.json.decode(data, type=_Stored)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"This is not a saved profile: {error}. Give what Profile.save wrote.") from None
        reading_options(stored.options)  # a stray name would clash with an argument
        return cls.learn(stored.docs, stored.folders, threshold=stored.threshold, **stored.options)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls.from_bytes(Path(path).read_bytes())


def consult(
    profile: object, docs: Sequence[Document], filed: Iterable[str | None] | None, options: Options
) -> tuple[Options, Hints | None]:
    """The options with the profile's threshold, and its hints, unless it has nothing to say of these documents."""
    if profile is None:
        raise InputError("Option [filed] needs a [profile]. Give one, or remove [filed].")
    if not isinstance(profile, Profile):
        raise InputError(
            f"Option [profile] can't be {repr(profile)[:80]}. Give one from Profile.learn or Profile.load."
        )
    told = None if filed is None else check_folders(filed, len(docs))
    if options.threshold is None and profile.threshold and profile.threshold["metric"] == options.metric:
        options = msgspec.structs.replace(options, threshold=profile.threshold["threshold"])
    # Folders hold topics. Duplicates are duplicates wherever they are filed.
    hints = profile.hints(docs, told) if options.metric == "cosine" else None
    return options, hints if hints and any(hints.homes) else None


def _checked(threshold: Mapping[str, Any] | None) -> Threshold | None:
    if isinstance(threshold, Mapping):
        threshold = {
            name: value.item() if isinstance(value, np.generic) else value for name, value in threshold.items()
        }
    try:
        return None if threshold is None else msgspec.convert(threshold, Threshold)
    except msgspec.ValidationError as error:
        raise InputError(f'Bad threshold: {error}. Give one like {{"metric": "qgram", "threshold": 0.4}}.') from None

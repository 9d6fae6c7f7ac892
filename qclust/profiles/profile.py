"""A user's folders: the filings, which are the truth, and the model that is derived from them."""

import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from qclust.documents import Document, as_documents
from qclust.encoders.embedding import Encoder
from qclust.encoders.loading import Model, encoder_of
from qclust.errors import InputError, suggest
from qclust.fields import LIST_BREAK, Texts, prose_of
from qclust.options import Options
from qclust.profiles.classifier import Classifier, Guesses, Trust, membership
from qclust.profiles.folders import as_folders, check_folders, with_ancestors
from qclust.profiles.learning import FEW, SMALLEST_SAMPLE
from qclust.profiles.saved import FORMAT, MAX_UNFILED, SavedProfile, Threshold
from qclust.text.embeddings import unit
from qclust.text.languages import language_number
from qclust.text.markup import BREAK
from qclust.tree import Tree

READING_OPTIONS = ("fields", "max_chars", "language", "stop_words")
FILED_VOTES = 4  # against one for a guess
FEWEST_VOTES = 0.35  # for a guess of "no folder"
ENOUGH_FILINGS = 4  # in the average folder, to do without an unfiled sample
USUAL = 0.1  # the share of a kept profile's documents that must have a field for it to be read
PRIOR_SHARE = 0.06  # of the cosine, between documents that are sure of their folders


class _Version(msgspec.Struct):
    qclust_profile: int


class Profile:
    """What one user's filings teach. Make one with `learn` or `load`; it never changes, and threads may share it."""

    def __init__(self, saved: SavedProfile, encoder: Encoder | None) -> None:
        self._saved = saved
        self._options = _reading_options(saved.options)
        self._fields = list(self._options.boosts()) or (_usual_fields(saved.docs) if saved.kept else [])
        self._filed = {
            _content({path: texts[path] for path in self._fields if path in texts} or texts): folder
            for texts, folder in zip(saved.docs, saved.folders, strict=True)
            if folder
        }
        self.threshold: dict[str, Any] | None = msgspec.to_builtins(saved.threshold)
        self.kept, self._trust = saved.kept, _trust(saved)
        self.folders = with_ancestors(saved.folders)
        self._classifier = Classifier(saved.docs, saved.folders, self._options, encoder) if self._filed else None

    @classmethod
    def learn(
        cls,
        docs: Iterable[str | Document | None],
        folders: Iterable[str | None],
        *,
        threshold: Mapping[str, Any] | None = None,
        model: Model | None = None,
        kept: bool = False,
        **given: Any,
    ) -> Self:
        """Learn from `folders[i]`, a path such as "sport/hockey", or None where document i isn't filed.

        Pass unfiled documents too: they show what the folders have in common with the rest, and what lies outside.
        The options are `fields`, `max_chars`, `language` and `stop_words`. `threshold` is one to keep for
        `cluster`, as `{"metric": "qgram", "threshold": 0.4}`. Of one text filed twice, the later filing counts.
        A `model` is a sentence encoder to learn with. It isn't saved, so name it again to `load`.
        In a tree, a `kept` profile's folders hold just what `classify` puts there.
        """
        options, documents = _reading_options(given), as_documents(docs)
        fields = options.boosts()
        rows: dict[tuple[str, ...], tuple[Texts, str | None]] = {}
        for doc, folder in zip(documents, check_folders(folders, len(documents)), strict=True):
            if (texts := prose_of(doc, fields, options.max_chars)) and (folder or _content(texts) not in rows):
                rows[_content(texts)] = texts, folder
        # A checksum's order is a fair draw that the order of the documents can't change.
        ordered = [rows[key] for key in sorted(rows, key=lambda key: (zlib.crc32(ascii(key).encode()), key))]
        chosen = [row for row in ordered if row[1]] + [row for row in ordered if not row[1]][:MAX_UNFILED]
        settings = {name: getattr(options, name) for name in READING_OPTIONS}
        return cls(
            SavedProfile(
                qclust_profile=FORMAT,
                options=settings,
                threshold=_checked(threshold),
                kept=bool(kept),
                docs=[row[0] for row in chosen],
                folders=[row[1] for row in chosen],
            ),
            None if model is None else encoder_of(model),
        )

    @classmethod
    def from_tree(cls, docs: Iterable[str | Document | None], tree: Tree, **given: Any) -> Self:
        """Keep the clusters of these documents' tree as folders. The options are those of `learn`."""
        documents = as_documents(docs)
        if not isinstance(tree, Tree) or len(folders := tree.labels) != len(documents):
            raise InputError("That is not the tree of these documents. Give what qclust.cluster returned for them.")
        for cluster, folder in as_folders(tree.clusters):
            for row in cluster.members:
                folders[row] = folder
        return cls.learn(documents, folders, **{"fields": tree.fields, "kept": True, **given})

    @staticmethod
    def read(doc: str | Document | None, **given: Any) -> Texts:
        """The text that a filing keeps, by field. Learning from it is the same as learning from the document."""
        options = _reading_options(given)
        return prose_of(as_documents([doc])[0], options.boosts(), options.max_chars)

    def classify(self, docs: Iterable[str | Document | None]) -> list[str | None]:
        """Each document's folder: a parent if that is all that's clear, and None if it belongs in none."""
        return self.guess(as_documents(docs)).homes

    def guess(self, docs: Sequence[Document], filed: Sequence[str | None] | None = None) -> Guesses:
        """What the pipeline needs to know. `filed` is the caller's word on each document, which comes first."""
        texts = [prose_of(doc, self._fields, self._options.max_chars) for doc in docs]
        told = zip(filed or repeat(None), texts, strict=False)
        homes = known = [folder or self._filed.get(_content(each)) for folder, each in told]
        is_filed, probabilities = np.array(known, bool), np.zeros((len(docs), 0), np.float32)
        if self._classifier:
            probabilities = self._classifier.probabilities(texts)
            homes = [
                folder or guess for folder, guess in zip(known, self._classifier.decide(probabilities), strict=True)
            ]
            probabilities[is_filed] = membership(list(filter(None, known)), self.folders)
        prior = unit(probabilities) * np.sqrt(PRIOR_SHARE * probabilities.max(axis=1, keepdims=True, initial=0))
        prior *= self._trust is not Trust.HINTS
        # With few filings the classifier misses many members, so its "no folder" counts for less.
        for_none = max(FEWEST_VOTES, len(self._filed) / (len(self._filed) + FEW))
        votes = np.select([is_filed, np.array(homes, bool)], [FILED_VOTES, 1], for_none)
        return Guesses(homes, is_filed, votes.astype(np.float32), prior, self._trust)

    def documents(self) -> tuple[list[Texts], list[str | None]]:
        """The texts that it learns from, and their folders."""
        return self._saved.docs, self._saved.folders

    def to_bytes(self) -> bytes:
        return msgspec.json.encode(self._saved)

    @classmethod
    def from_bytes(cls, data: bytes, model: Model | None = None) -> Self:
        try:
            if (version := msgspec.json.decode(data, type=_Version).qclust_profile) != FORMAT:
                raise InputError(f"This profile has format {version}, and this release reads {FORMAT}. Upgrade qclust.")
            saved = msgspec.json.decode(data, type=SavedProfile)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"This is not a saved profile: {error}. Give what Profile.save wrote.") from None
        _reading_options(saved.options)  # a stray name would clash with an argument
        threshold = msgspec.to_builtins(saved.threshold)
        return cls.learn(saved.docs, saved.folders, threshold=threshold, model=model, kept=saved.kept, **saved.options)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str], model: Model | None = None) -> Self:
        return cls.from_bytes(Path(path).read_bytes(), model)


def consult(
    profile: object, docs: Sequence[Document], filed: Iterable[str | None] | None, options: Options
) -> tuple[Options, Guesses | None]:
    """The options with the profile's threshold, and its guesses, unless it has nothing to say of these documents."""
    if profile is None and filed is None:
        return options, None
    if profile is None:
        raise InputError("Option [filed] needs a [profile]. Give one, or remove [filed].")
    if not isinstance(profile, Profile):
        raise InputError(
            f"Option [profile] can't be {repr(profile)[:80]}. Give one from Profile.learn or Profile.load."
        )
    told = None if filed is None else check_folders(filed, len(docs))
    if (
        options.threshold is None
        and not options.clusters
        and profile.threshold
        and profile.threshold["metric"] == options.metric
    ):
        options = msgspec.structs.replace(options, threshold=profile.threshold["threshold"])
    # Folders hold topics. Duplicates are duplicates wherever they are filed.
    guesses = profile.guess(docs, told) if options.metric == "cosine" else None
    return options, guesses if guesses and any(guesses.homes) else None


def _usual_fields(docs: list[Texts]) -> list[str]:
    """The fields that kept topics were found in. A few documents that were filed later may have others."""
    return [path for path, count in Counter(chain.from_iterable(docs)).items() if count >= USUAL * len(docs)]


def _trust(saved: SavedProfile) -> Trust:
    if saved.kept:
        return Trust.DECIDES
    filings = [folder for folder in saved.folders if folder]
    has_sample = len(saved.folders) - len(filings) >= SMALLEST_SAMPLE
    return Trust.GUIDES if has_sample or len(filings) >= ENOUGH_FILINGS * len(set(filings)) else Trust.HINTS


def _reading_options(given: Mapping[str, Any]) -> Options:
    for name in given.keys() - set(READING_OPTIONS):
        raise InputError(f"A profile has no option [{name}]. {suggest(name, READING_OPTIONS, 'options')}")
    options = Options.parse(given)
    if options.language:
        language_number(options.language)
    return options


def _content(texts: Texts) -> tuple[str, ...]:
    """What a filed document is recognised by, whatever its fields are called."""
    return tuple(sorted(text.replace(BREAK, LIST_BREAK) for text in texts.values()))  # stored lists may have either


def _checked(threshold: Mapping[str, Any] | None) -> Threshold | None:
    if isinstance(threshold, Mapping):
        threshold = {
            name: value.item() if isinstance(value, np.generic) else value for name, value in threshold.items()
        }
    try:
        return None if threshold is None else msgspec.convert(threshold, Threshold)
    except msgspec.ValidationError as error:
        raise InputError(f'Bad threshold: {error}. Give one like {{"metric": "qgram", "threshold": 0.4}}.') from None

"""Choosing the fields of documents to compare, and reading them as text, for topics, profiles and records alike."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np
import regex

from qclust.documents import Document, is_missing, leaves, values_at
from qclust.errors import InputError
from qclust.text.markup import plain, shortened
from qclust.text.scripts import UNSPACED

Columns = dict[str, list[str]]  # for each path, every document's value; "" where it has none
Texts = dict[str, str]  # one document's values, by path

LIST_BREAK = " ; "  # between the strings of a list. A bar would make the last one look like a site's name.
MAX_PROSE_FIELDS = 30  # the most that are read when no fields are named
MAX_PROSE_CHARS, FEWEST_CHARS = 5_000_000, 250  # a longer list has its texts cut shorter, down to a snippet each
MAX_CELLS = 20_000_000  # records times fields
VALUES_JUDGED = 6  # of each field, to tell whether it holds prose
SURELY_PROSE = 10  # words; a value with this many spaces is prose
CATEGORY_WORDS = 4  # a field with fewer words in a value, whose values recur, is a category such as a status

_LINK_OR_ID_NAME = re.compile(r"(?:^|[._ -])(?:id|ids|uuid|guid|sku|url|uri|href|slug|hash|checksum)$", re.I)
_ROW_ID_NAME = re.compile(r"_?(?:id|uuid|guid|pk|row[_ ]?id)|#|unnamed: 0", re.I)
_ID_NAME = re.compile(r"[._ -]id$|(?-i:[a-z]I[dD])$", re.I)
_TIME_NAME = re.compile(r"(?:^|[._ @-])(?:timestamp|ts)$|^(?:created|updated|modified)(?:[_ ]?(?:at|on))?$", re.I)
_TITLE_NAME = re.compile(r"(?:^|[._ ])(?:title|name|surname|subject|message|msg)$", re.I)
_TIMESTAMP = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[T ]\d\d?:\d\d[\d:.,]* ?(?:[AP]M|Z|UTC|[+-][\d:]+)?", re.I)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.I)
_VECTOR = re.compile(r"\[\s*-?\d[-\d.e]*[,\s]+-?\d")  # an embedding, as a table's cell holds it
_PLAIN_WORD = regex.compile(r"(?<!\S)\p{P}?(?:\p{Lu}{1,24}|\p{L}[\p{Ll}\p{Lo}\p{M}'’-]{1,30})\p{P}{0,2}(?!\S)")


def prose_columns(docs: Sequence[Document], paths: Sequence[str], max_chars: int) -> Columns:
    """The plain text at the given paths, or else at those that hold prose in this list."""
    columns = {path: [prose_at(doc, path, max_chars) for doc in docs] for path in paths}
    if not paths:
        found: dict[str, dict[int, str]] = defaultdict(dict)  # by row, since each document may have its own paths
        for row, doc in enumerate(docs):
            for path, text in _strings(doc).items():
                found[path][row] = plain(text, max_chars)
        chosen = _prose_paths({path: list(filter(None, texts.values())) for path, texts in found.items()})
        columns = {path: list(map(found[path].get, range(len(docs)), repeat(""))) for path in chosen}
    if sum(sum(map(len, texts)) for texts in columns.values()) <= MAX_PROSE_CHARS:
        return columns
    share = max(MAX_PROSE_CHARS // len(docs), FEWEST_CHARS)
    return {path: [shortened(text, share) for text in texts] for path, texts in columns.items()}


def prose_of(doc: Document, paths: Iterable[str], max_chars: int) -> Texts:
    """One document's prose: at these paths or, if they are empty, wherever it has some.

    Profiles store the result, so reading it again must change nothing.
    """
    if named := {path: text for path in paths if (text := _settled(prose_at(doc, path, max_chars), max_chars))}:
        return named
    strings = sorted(_strings(doc).items())
    texts = {path: text for path, value in strings if _may_be_prose(path) and (text := _settled(value, max_chars))}
    return {path: text for path, text in texts.items() if _count_words(text)} or texts


def prose_at(doc: Document, path: str, max_chars: int) -> str:
    """The strings at or below a path, as one plain text."""
    text = doc.get(path)
    if type(text) is not str:
        text = LIST_BREAK.join(value for value in values_at(doc, path) if isinstance(value, str))
    return plain(text, max_chars)


def record_columns(docs: Sequence[Document], paths: Sequence[str], max_chars: int) -> Columns:
    """The values at the given paths, in their order, or else at every path but those that filing writes, sorted."""
    if paths:
        return {path: [text_at(doc, path)[:max_chars] for doc in docs] for path in paths}
    columns: Columns = {}
    for row, doc in enumerate(docs):
        for path, text in _values(doc).items():
            if path not in columns:
                if len(columns) * len(docs) >= MAX_CELLS:
                    raise InputError(f"{len(docs):,} records can have {len(columns):,} fields at most. Name [fields].")
                columns[path] = [""] * len(docs)
            columns[path][row] = text[:max_chars]
    return {path: columns[path] for path in sorted(columns) if not path.startswith("qclust.")}


def text_at(doc: Document, path: str) -> str:
    """The values at or below a path, as one cell of a CSV file would spell them."""
    value = doc.get(path)
    if isinstance(value, str | int | float):
        return _cell(value)
    below = {found: text for found, text in _values(doc).items() if f"{found}.".startswith(f"{path}.")}
    return _joined(below[found] for found in sorted(below))


def without_bookkeeping(columns: Columns) -> Columns:
    """Leave out row ids and timestamps, in which copies of a record differ, unless there is nothing else."""
    return {path: values for path, values in columns.items() if not _is_bookkeeping(path, values)} or columns


def names_first(paths: Iterable[str]) -> list[str]:
    """An order to show fields in, titles and names first, that doesn't depend on the order of keys."""
    return sorted(paths, key=lambda path: (not _TITLE_NAME.search(path), path))


def _prose_paths(values: Mapping[str, list[str]]) -> list[str]:
    words = {path: count for path in filter(_may_be_prose, values) if (count := _words_per_value(values[path]))}
    # A category is shared by so many documents that it would drown their topics. Copies of a document count once.
    distinct = {path: len(set(values[path])) for path in words}
    most = max(distinct.values(), default=0)
    varied = [path for path in words if 2 * distinct[path] > min(len(values[path]), most)]
    chosen = [path for path in words if words[path] >= CATEGORY_WORDS or path in varied]
    return sorted(sorted(chosen or words, key=lambda path: (-sum(map(len, values[path])), path))[:MAX_PROSE_FIELDS])


@lru_cache(10_000)
def _may_be_prose(path: str) -> bool:
    return not (path.startswith("qclust.") or _LINK_OR_ID_NAME.search(path) or _ID_NAME.search(path))


def _words_per_value(texts: list[str]) -> float:
    """The mean words in a few of a field's values, or SURELY_PROSE if they are long. 0 if most hold no words."""
    if all(map(_VECTOR.match, texts)):
        return 0
    if "".join(texts).count(" ") >= SURELY_PROSE * len(texts) > 0:
        return SURELY_PROSE
    values = sorted(set(texts))
    counts = [_count_words(value) for value in values[:: -(-len(values) // VALUES_JUDGED) or 1]]
    return sum(counts) / len(counts) if 2 * sum(map(bool, counts)) >= len(counts) > 0 else 0


def _count_words(text: str) -> int:
    """The plain words near a text's start. With SURELY_PROSE spaces there, it is prose whatever the words are."""
    if text.count(" ", 0, 200) >= SURELY_PROSE:
        return SURELY_PROSE
    start = text[:80]
    if not start.isascii() and (pairs := sum(len(run) // 2 for run in UNSPACED.findall(start))):
        return pairs
    words = len(_PLAIN_WORD.findall(start))
    return words if words > 1 or len(start.split()) <= 2 else 0


def _settled(text: str, max_chars: int) -> str:
    """Plain text that another pass would not change. Taking markup away can uncover more, as in a page about HTML."""
    text = plain(text, max_chars)
    while ("&" in text or "<" in text or "@" in text) and (again := plain(text, max_chars)) != text:
        text = again
    return (text if text.isascii() else text.encode(errors="replace").decode()).strip()  # JSON takes no lone surrogate


def _is_bookkeeping(path: str, values: list[str]) -> bool:
    present = list(filter(None, values))
    if _TIME_NAME.search(path) or _ROW_ID_NAME.fullmatch(path) or all(map(_UUID.fullmatch, present)):
        return True
    if all(map(_TIMESTAMP.fullmatch, present)) and not all("00:00:00" in value for value in present):
        return True  # unless every time is midnight, which makes them plain dates
    unique = set(present)
    if _ID_NAME.search(path):  # an id that recurs points at something that the records share
        return len(unique) >= 0.9 * len(present)
    row_numbers = (set(map(str, range(first, first + len(values)))) for first in (0, 1))
    return len(unique) == len(values) > 3 and present[0].isdigit() and unique in row_numbers


def _strings(doc: Document) -> Mapping[str, str]:
    """A document's strings by path, with those at one path joined."""
    if _is_flat_text(doc):
        return doc
    # A list of floats is an embedding, which would take long to walk.
    rest = {key: value for key, value in doc.items() if not (type(value) is list and value and type(value[0]) is float)}
    found: dict[str, list[str]] = defaultdict(list)
    for path, value in leaves(rest):
        if isinstance(value, str):
            found[path].append(value)
    return {path: LIST_BREAK.join(texts) for path, texts in found.items()}


def _values(doc: Document) -> Texts:
    """A document's values of every type as text, by path, with those at one path joined."""
    if _is_flat_text(doc):
        return {key: value.strip() for key, value in doc.items()}
    found: dict[str, list[str]] = defaultdict(list)
    for path, value in leaves(doc):
        found[path].append(_cell(value))
    return {path: _joined(texts) for path, texts in found.items()}


def _is_flat_text(doc: Document) -> bool:
    for key, value in doc.items():  # noqa: SIM110 (a generator would take three times as long)
        if type(value) is not str or type(key) is not str:
            return False
    return True


def _joined(texts: Iterable[str]) -> str:
    return ", ".join(filter(None, texts))


def _cell(value: Any) -> str:
    """1994, 1994.0 and "1994" are all "1994"."""
    if isinstance(value, np.ndarray):
        return _joined(map(_cell, value.ravel().tolist()))
    if is_missing(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value).strip()

"""Reading values out of documents, which are strings or JSON-like mappings such as a hit's _source."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from qclust.errors import InputError, suggest

Document = Mapping[str, Any]

MAX_NESTING = 100


def as_documents(docs: Iterable[str | Document | None]) -> list[Document]:
    """Mappings throughout: a plain string becomes the field `text`, and a row the fields "0", "1" and so on."""
    if to_dict := hasattr(docs, "columns") and getattr(docs, "to_dict", None):  # a data frame would yield its header
        docs = to_dict("records")
    if isinstance(docs, str | bytes | Mapping) or not isinstance(docs, Iterable):
        raise InputError(f"Documents come as a list of strings or objects, not as one {type(docs).__name__}.")
    return [doc if type(doc) is dict else _as_document(doc, row) for row, doc in enumerate(docs)]


def _as_document(doc: object, row: int) -> Document:
    if type(doc) is str:  # first, since a log is a million of these and the checks below are slow
        return {"text": doc}
    if isinstance(doc, Mapping):
        return doc
    if isinstance(doc, list | tuple | np.ndarray):
        return {str(place): value for place, value in enumerate(doc.tolist() if isinstance(doc, np.ndarray) else doc)}
    if isinstance(doc, str) or is_missing(doc):
        return {"text": doc if isinstance(doc, str) else None}
    raise InputError(f"Document {row} has the type {type(doc).__name__}. Give a string, an object or a row.")


def is_missing(value: object) -> bool:
    """None, or one of a data frame's ways to say it: NaN, NaT and NA."""
    try:
        return value is None or bool(value != value)
    except TypeError:  # NA is neither equal nor unequal to itself
        return True
    except ValueError:  # an array
        return False


def leaves(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Each scalar in a document, with its dotted path. An empty list or object counts as None."""
    if depth > MAX_NESTING:
        raise InputError(f"A document is nested more than {MAX_NESTING} levels deep. Flatten it.")
    if not isinstance(value, Mapping | list | tuple):
        yield path, value
    elif not value and path:
        yield path, None
    elif isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else str(key), depth + 1)
    else:
        for item in value:
            yield from leaves(item, path, depth + 1)


def values_at(doc: Document, path: str) -> list[Any]:
    """The scalars at or below a dotted path, however the dots are spread over keys. Empty if it's absent."""
    below = f"{path}."
    roots = {key: value for key, value in doc.items() if below.startswith(f"{key}.") or str(key).startswith(below)}
    return [value for found, value in leaves(roots) if found == path or found.startswith(below)]


def paths_in(docs: Iterable[Document]) -> list[str]:
    """The path of every scalar, sorted, without the `qclust.*` fields that filing writes."""
    paths: set[str] = set()
    for doc in docs:
        for key, value in doc.items():
            if type(value) is str:
                paths.add(str(key))
            else:
                paths.update(path for path, _ in leaves(value, str(key)))
    return sorted(path for path in paths if not path.startswith("qclust."))


def require_fields(docs: Sequence[Document], paths: Iterable[str]) -> None:
    """Refuse a path that no document has, since it's most likely a slip. A null value is enough."""
    for path in paths:
        if docs and not any(path in doc or values_at(doc, path) for doc in docs):
            raise InputError(f"No document has the field [{path}]. {suggest(path, paths_in(docs), 'fields')}")

"""What a profile reads of a document. Each is read alone, so its company never changes its folder."""

from collections.abc import Mapping
from typing import Any

from qclust.documents import Document
from qclust.errors import InputError, suggest
from qclust.options import Options
from qclust.text.languages import language_number
from qclust.text.prose import read_prose, read_text

READING_OPTIONS = ("fields", "max_chars", "language", "stop_words")

Texts = dict[str, str]  # by field
Content = tuple[str, ...]


def reading_options(given: Mapping[str, Any]) -> Options:
    for name in given.keys() - set(READING_OPTIONS):
        raise InputError(f"A profile has no option [{name}]. {suggest(name, READING_OPTIONS, 'options')}")
    options = Options.parse(given)
    if options.language:
        language_number(options.language)
    return options


def read(doc: Document, fields: Mapping[str, float], max_chars: int) -> Texts:
    """The plain text of `fields`, or of the document's prose if it has none of them. Reading that again changes nothing."""
    texts = {path: text for path in fields if (text := _plain(read_text(doc, path, max_chars), max_chars))}
    return texts or {
        path: text for path, (found,) in read_prose([doc], (), max_chars).items() if (text := _plain(found, max_chars))
    }


def content(texts: Texts) -> Content:
    """What a filed document is recognised by, whatever its fields are called."""
    return tuple(sorted(texts.values()))


def _plain(text: str, max_chars: int) -> str:
    """Taking markup away can uncover more, as in a page about HTML."""
    while ("&" in text or "<" in text) and (again := read_text({"": text}, "", max_chars)) != text:
        text = again
    return text.strip()

"""What a profile reads of a document. Each is read alone, so its company never changes its folder."""

from collections.abc import Iterable, Mapping
from typing import Any

from qclust.documents import Document
from qclust.errors import InputError, suggest
from qclust.options import Options
from qclust.text.languages import language_number
from qclust.text.prose import candidates, count_words, read_text

READING_OPTIONS = ("fields", "max_chars", "language", "stop_words")
SURELY_PROSE = 10  # spaces near the start

Texts = dict[str, str]  # by field
Content = tuple[str, ...]


def reading_options(given: Mapping[str, Any]) -> Options:
    for name in given.keys() - set(READING_OPTIONS):
        raise InputError(f"A profile has no option [{name}]. {suggest(name, READING_OPTIONS, 'options')}")
    options = Options.parse(given)
    if options.language:
        language_number(options.language)
    return options


def read(doc: Document, fields: Iterable[str], max_chars: int) -> Texts:
    """The plain text of `fields`, or of the prose if there is none in them. A second reading changes nothing."""
    if texts := _texts(doc, fields, max_chars):
        return texts
    texts = _texts(doc, candidates([doc]), max_chars)
    return {path: text for path, text in texts.items() if _is_prose(text)} or texts


def content(texts: Texts) -> Content:
    """What a filed document is recognised by, whatever its fields are called."""
    return tuple(sorted(texts.values()))


def _texts(doc: Document, paths: Iterable[str], max_chars: int) -> Texts:
    return {path: text for path in paths if (text := _plain(read_text(doc, path, max_chars), max_chars))}


def _plain(text: str, max_chars: int) -> str:
    # Taking markup away can uncover more, as in a page about HTML.
    while ("&" in text or "<" in text or "@" in text) and (again := read_text({"": text}, "", max_chars)) != text:
        text = again
    return (text if text.isascii() else text.encode(errors="replace").decode()).strip()  # no lone surrogates


def _is_prose(text: str) -> bool:
    return text.count(" ", 0, 200) >= SURELY_PROSE or count_words(text[:80]) > 0

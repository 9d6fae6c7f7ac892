"""Finding the prose in documents, and reading it without its markup."""

import html
import re
import unicodedata
from collections.abc import Sequence

import regex

from qclust.documents import Document, paths_in, values_at

BREAK = " | "  # stands where a phrase must not run on
MARKUP_ALLOWANCE = 20  # characters of HTML read for each character of text wanted
VALUES_JUDGED = 8
TITLE_BOOST = 1.3

_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|$)|<!--.*?(?:-->|$)", re.I | re.S)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|mark|code|sub|sup|font)\b[^<>]*>", re.I)
_TAG = re.compile(r"<[/!?]?[a-zA-Z][^<>]*(?:>|$)")
_ADDRESS = re.compile(r"(?:\b(?:https?|ftp|file)://|\bwww\.|\bdata:\w+/)\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+")
_ID_NAME = re.compile(r"(?:^|[._ -])(?:id|ids|uuid|guid|sku|url|uri|href|slug|hash|checksum)$|(?-i:[a-z]I[dD])$", re.I)
_PLAIN_WORD = regex.compile(r"(?<!\S)\p{P}?(?:\p{Lu}{1,24}|\p{L}[\p{Ll}\p{Lo}\p{M}'’-]{1,30})\p{P}{0,2}(?!\S)")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{2}")


def read_prose(docs: Sequence[Document], fields: Sequence[str], max_chars: int) -> dict[str, list[str]]:
    """Each field's text, for each document. Without `fields`, those that hold prose are chosen."""
    columns = {path: [read_text(doc, path, max_chars) for doc in docs] for path in fields or candidates(docs)}
    if fields:
        return columns
    words = {path: _words_per_value(texts) for path, texts in columns.items()}
    wordy = {path: texts for path, texts in columns.items() if words[path]}
    # A few short values that recur, such as a status or a brand, are categories: they'd drown the topics.
    prose = {path: texts for path, texts in wordy.items() if words[path] >= 4 or _is_varied(texts)}
    return prose or wordy


def default_boosts(columns: dict[str, list[str]]) -> list[float]:
    """A field that is much shorter than another is a title, and its words count for more."""
    sizes = [sum(map(len, texts)) for texts in columns.values()]
    return [TITLE_BOOST if 2 * size < max(sizes) else 1.0 for size in sizes]


def read_text(doc: Document, path: str, max_chars: int) -> str:
    """The strings at a path as one plain text, cut to length."""
    text = doc.get(path)
    if type(text) is not str:
        text = BREAK.join(value for value in values_at(doc, path) if isinstance(value, str))
    text = text[: max_chars * MARKUP_ALLOWANCE]
    if "&" in text:
        text = html.unescape(html.unescape(text))  # feeds often escape twice
    if "<" in text:
        text = _TAG.sub(BREAK, _INLINE_TAG.sub("", _HIDDEN.sub(BREAK, text)))
    if len(text) > max_chars:
        text = text[:max_chars]
        if (space := text.rfind(" ", -30)) > 0:  # half a word is no word
            text = text[:space]
    if "://" in text or "www." in text or "@" in text or "data:" in text:
        text = _ADDRESS.sub(BREAK, text)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def candidates(docs: Sequence[Document]) -> list[str]:
    return [path for path in paths_in(docs) if not _ID_NAME.search(path)]


def _words_per_value(texts: list[str]) -> float:
    """Mean plain words in a spread of a field's values, up to a few; 0 if most are codes, dates or blobs."""
    values = sorted(set(texts) - {""})
    judged = [value[:80] for value in values[:: -(-len(values) // VALUES_JUDGED) or 1]]
    counts = [count_words(value) for value in judged]
    return sum(counts) / len(counts) if 2 * sum(map(bool, counts)) >= len(counts) > 0 else 0


def count_words(value: str) -> int:
    if not value.isascii() and (pairs := len(_UNSPACED.findall(value))):
        return pairs
    words = len(_PLAIN_WORD.findall(value))
    return words if words > 1 or len(value.split()) <= 2 else 0


def _is_varied(texts: list[str]) -> bool:
    present = [text for text in texts if text]
    return 2 * len(set(present)) > len(present)

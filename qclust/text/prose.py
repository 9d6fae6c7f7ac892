"""Finding the prose in documents, and reading it without its markup."""

import html
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import regex

from qclust.documents import Document, leaves, paths_in, values_at

BREAK = " | "  # stands where a phrase must not run on
MARKUP_ALLOWANCE = 20  # characters of HTML read for each character of text wanted
VALUES_JUDGED = 6
TITLE_BOOST = 1.3
MAX_FIELDS = 30  # chosen by default
CHARS_IN_ALL, FEWEST_CHARS = 5_000_000, 250  # a longer list has its texts cut shorter, down to a snippet each

_HIDDEN = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|$)|<!--.*?(?:-->|$)", re.I | re.S)
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|mark|code|sub|sup|font)\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][\w:-]*(?:\s[^<>=]*=[^<>]*|\s*/?)>|<[!?][^<>]*>")  # but not "x<y or y>z"
_URL = re.compile(r"\b(?:(?:https?|ftp|file)://|www\.|data:\w+/)\S+")
_MAIL_DOMAIN = re.compile(r"@[\w-]+\.[\w.-]+")
_MAILBOX = string.ascii_letters + string.digits + "._+-"
_ID_NAME = re.compile(r"(?:^|[._ -])(?:id|ids|uuid|guid|sku|url|uri|href|slug|hash|checksum)$|(?-i:[a-z]I[dD])$", re.I)
_PLAIN_WORD = regex.compile(r"(?<!\S)\p{P}?(?:\p{Lu}{1,24}|\p{L}[\p{Ll}\p{Lo}\p{M}'’-]{1,30})\p{P}{0,2}(?!\S)")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{2}")


def read_prose(docs: Sequence[Document], fields: Sequence[str], max_chars: int) -> dict[str, list[str]]:
    """Each field's text, for each document. Without `fields`, those that hold prose are chosen."""
    columns = {path: [read_text(doc, path, max_chars) for doc in docs] for path in fields} or _prose(docs, max_chars)
    if sum(sum(map(len, texts)) for texts in columns.values()) > CHARS_IN_ALL:
        share = max(CHARS_IN_ALL // len(docs), FEWEST_CHARS)
        return {path: [_cut(text, share) for text in texts] for path, texts in columns.items()}
    return columns


def _prose(docs: Sequence[Document], max_chars: int) -> dict[str, list[str]]:
    found: dict[str, dict[int, str]] = defaultdict(dict)  # by path and row, as each document may have its own paths
    for row, doc in enumerate(docs):
        for path, text in strings_in(doc).items():
            found[path][row] = plain(text, max_chars)
    values = {path: [text for text in texts.values() if text] for path, texts in found.items() if may_be_prose(path)}
    words = {path: count for path, texts in values.items() if (count := _words_per_value(texts))}
    # A few short values that recur, such as a status or a brand, are categories: they'd drown the topics.
    chosen = [path for path in words if words[path] >= 4 or 2 * len(set(values[path])) > len(values[path])] or words
    largest = sorted(chosen, key=lambda path: (-sum(map(len, values[path])), path))[:MAX_FIELDS]
    return {path: [found[path].get(row, "") for row in range(len(docs))] for path in sorted(largest)}


def strings_in(doc: Document) -> Document:
    """A document's strings by path, those at one path joined."""
    for key, value in doc.items():
        if type(value) is not str or type(key) is not str:
            break
    else:
        return doc
    strings: dict[str, list[str]] = defaultdict(list)
    for key, value in doc.items():
        if not (type(value) is list and value and type(value[0]) is float):  # an embedding would take long to walk
            for path, leaf in leaves(value, str(key)):
                if isinstance(leaf, str):
                    strings[path].append(leaf)
    return {path: BREAK.join(texts) for path, texts in strings.items()}


@lru_cache(1_000)
def may_be_prose(path: str) -> bool:
    return not (path.startswith("qclust.") or _ID_NAME.search(path))


def default_boosts(columns: dict[str, list[str]]) -> list[float]:
    """A field that is much shorter than another is a title, and its words count for more."""
    sizes = [sum(map(len, texts)) for texts in columns.values()]
    return [TITLE_BOOST if 2 * size < max(sizes) else 1.0 for size in sizes]


def read_text(doc: Document, path: str, max_chars: int) -> str:
    """The strings at a path as one plain text, cut to length."""
    text = doc.get(path)
    if type(text) is not str:
        text = BREAK.join(value for value in values_at(doc, path) if isinstance(value, str))
    return plain(text, max_chars)


def plain(text: str, max_chars: int) -> str:
    """Without tags, entities and addresses, and cut to length."""
    text = text[: max_chars * MARKUP_ALLOWANCE]
    if "&" in text:
        text = html.unescape(html.unescape(text))  # feeds often escape twice
    if "<" in text:
        text = _TAG.sub(BREAK, _INLINE_TAG.sub("", _HIDDEN.sub(BREAK, text)))
    if len(text) > max_chars:
        text = _cut(text, max_chars)
    if "www." in text or ("/" in text and ("://" in text or "data:" in text)):
        text = _URL.sub(BREAK, text)
    if "@" in text:
        *before, last = _MAIL_DOMAIN.split(text)
        text = BREAK.join([*(part.rstrip(_MAILBOX) for part in before), last])
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def candidates(docs: Sequence[Document]) -> list[str]:
    return list(filter(may_be_prose, paths_in(docs)))


def _cut(text: str, chars: int) -> str:
    space = text.rfind(" ", max(chars - 30, 1), chars + 1) if len(text) > chars else -1  # half a word is no word
    return text[: chars if space < 0 else space]


def _words_per_value(texts: list[str]) -> float:
    """Mean plain words in a spread of a field's values, up to a few; 0 if most are codes, dates or blobs."""
    values = sorted(set(texts))
    judged = [value[:80] for value in values[:: -(-len(values) // VALUES_JUDGED) or 1]]
    counts = [count_words(value) for value in judged]
    return sum(counts) / len(counts) if 2 * sum(map(bool, counts)) >= len(counts) > 0 else 0


def count_words(value: str) -> int:
    if not value.isascii() and (pairs := len(_UNSPACED.findall(value))):
        return pairs
    words = len(_PLAIN_WORD.findall(value))
    return words if words > 1 or len(value.split()) <= 2 else 0

"""Each document's level and message, whether it has fields, is a line of JSON or logfmt, or has a stack trace."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from qclust.documents import Document, leaves, paths_in, values_at
from qclust.fields import text_at
from qclust.logs.headers import read_header
from qclust.logs.traces import exceptions_in, visible
from qclust.logs.words import DETAIL, LEVELS

# What loggers and shippers call their fields, without case, dashes and underscores. The likeliest come first.
_NAMES = {
    "message": "message msg @message @mt @m log.message fields.message body log shortmessage textpayload "
    "jsonpayload.message content text line event event.original",
    "level": "level log.level loglevel levelname severitytext severity lvl @level @l",
    "status": "status statuscode http.statuscode http.response.statuscode response.status res.statuscode "
    "httprequest.status exitcode process.exitcode outcome event.outcome result error.code",
    "error": "error err exception excinfo @x error.type err.type exception.type error.message err.message "
    "stack stacktrace error.stacktrace err.stack exception.stacktrace",
}
MAX_DETAILS = 20  # of one entry, that are each read up to `max_chars`
MAX_WRAPPINGS = 3  # as when a program's JSON is inside Docker's

_PAIR = re.compile(r'(?<!\S)([\w.@-]++)=("(?:[^"\\]|\\.)*+"|\S*+)')
_FIRST_WORDS = re.compile(r"^(?:\W*+\w++){0,80}")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d]{2,}+(?![^\s\d.,:=])")

Entry = tuple[str, str]  # the level, if it is given apart, and the message with its details


class Roles(NamedTuple):
    """The paths of the fields that tell the event. Any other field is context, such as a pod or a route."""

    message: list[str]  # the first that an entry has counts
    level: list[str]
    status: list[str]
    error: list[str]
    more: list[str]  # other fields that are read as part of the message


def read_entries(docs: Sequence[Document], named: list[str], max_chars: int) -> tuple[list[Entry], list[str]]:
    """Each document's entry, and the fields that were read: those that are `named`, or else those with a role."""
    paths = named or paths_in(docs)
    roles = _roles(tuple(paths))
    rest = [path for path in paths if path not in roles.level + roles.status + roles.error]
    if named:
        roles = roles._replace(message=[], more=rest)
    else:
        roles = roles._replace(message=_needed(docs, roles.message) or _wordiest(docs, rest, roles))
    fields = [path for paths in roles for path in paths]
    if len(fields) == 1 and fields == roles.message + roles.more:  # plain lines are spared the work on fields
        entries = [("", _text(doc, fields[0])) for doc in docs]
    else:
        entries = [_entry(doc, roles) for doc in docs]
    return [_unwrapped(level, text, max_chars) for level, text in entries], fields


@lru_cache(100)
def _roles(paths: tuple[str, ...]) -> Roles:
    spelled = {re.sub("[_-]", "", path.lower()): path for path in sorted(paths)}
    found = {role: [spelled[name] for name in names.split() if name in spelled] for role, names in _NAMES.items()}
    return Roles(**found, more=[])


def _needed(docs: Sequence[Document], paths: list[str]) -> list[str]:
    """The paths that some document has text at, while it has none at an earlier one."""
    needed = []
    for path in paths:
        if any(_text(doc, path) for doc in docs):
            needed.append(path)
        if path != paths[-1]:
            docs = [doc for doc in docs if not _text(doc, path)]
    return needed


def _wordiest(docs: Sequence[Document], paths: list[str], roles: Roles) -> list[str]:
    """The field with the most words, for a message under an unknown name. An access log may have only a status."""
    words = Counter(dict.fromkeys(paths, 0))
    for doc in docs:
        for path, value in leaves(doc):
            if path in words and isinstance(value, str):
                words[path] += len(_PLAIN_WORD.findall(value, 0, 200))
    return [path for path, count in words.most_common(1) if count >= (2 * len(docs) if roles.status else 1)]


def _text(doc: Document, path: str) -> str:
    if type(value := doc.get(path)) is str:
        return value
    return text_at(doc, path) if path in doc or values_at(doc, path) else ""


def _entry(doc: Document, roles: Roles) -> Entry:
    def first(paths: list[str]) -> str:
        return next(filter(None, (_text(doc, path) for path in paths)), "")

    level, message = first(roles.level), first(roles.message)
    details = [_text(doc, path) for path in roles.more]
    details += [f"{path.rpartition('.')[2]}={text}" for path in roles.status if (text := _text(doc, path))]
    details += [_text(doc, path) for path in roles.error]
    lines = dict.fromkeys(filter(None, map(_summary, [message, *details])))
    return LEVELS.get(level.lower(), level.upper()), DETAIL.join(lines)


def _unwrapped(level: str, text: str, max_chars: int) -> Entry:
    """The entry inside a text that may be JSON or logfmt, or have several lines."""
    if not (text := text.rstrip()).isprintable():
        is_json = text.startswith("{") and text.endswith("}")  # whose line breaks are only layout
        text = DETAIL.join(map(_summary, (text.replace("\n", " ") if is_json else text).split(DETAIL)))
    for _ in range(MAX_WRAPPINGS):
        if not (('"' in text and "{" in text) or "msg=" in text or "message=" in text):
            break
        line, mark, details = text.partition(DETAIL)
        header = read_header(line)
        record = _record(line[header.end :].strip())
        if not (roles := _roles(tuple(record))).message:
            break
        inner_level, message = _entry(record, roles)
        level, text = inner_level or header.level or level, message + mark + details
    if len(text) > max_chars:
        text = DETAIL.join(_shortened(part, max_chars) for part in text.split(DETAIL, MAX_DETAILS))
    return level, text


def _shortened(text: str, max_chars: int) -> str:
    """A text that is too long ends after a number of words, since its values' lengths would move any other cut."""
    return text if len(text) <= max_chars else f"{_FIRST_WORDS.findall(text, 0, max_chars)[0]} …"


def _summary(text: str) -> str:
    """A text's first line, and the exceptions of any stack trace below it."""
    if text.isprintable():
        return text
    first, _, rest = visible(text).strip().partition("\n")
    if rest and read_header(first).end == len(first):  # the header has a line to itself
        second, _, rest = rest.partition("\n")
        first = f"{first} {second.strip()}"
    return DETAIL.join([first, *(name for name in exceptions_in(rest) if name not in first)])


def _record(text: str) -> Document:
    """The fields of a line of JSON or logfmt, by their paths. Any other line has none."""
    if text.startswith("{"):
        try:
            return dict(leaves(json.loads(text, strict=False)))
        except (ValueError, RecursionError):
            return {}
    pairs = _PAIR.findall(text) if _PAIR.match(text) else []
    return {key: _unquoted(value) for key, value in pairs}


def _unquoted(value: str) -> str:
    return value[1:-1].replace('\\"', '"').replace("\\n", "\n") if value[:1] == value[-1:] == '"' else value

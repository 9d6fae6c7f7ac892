"""Finding the values in a message that one line is enough to show: numbers, ids, times, paths and quoted names."""

import re
from collections.abc import Iterator

from qclust.logs.headers import TIME
from qclust.logs.words import CODE_KEYS, EXCEPTION, HTTP_METHODS, STATUS_KEYS, THROWN, cached, is_outcome, last_part

Span = tuple[int, int]

_UNSPACED = "\u2e80-\ud7af\uff00-\uffef"  # Chinese, Japanese and Korean, where numbers stand right beside words
_BREAK = rf"""\s=,;:|()\[\]{{}}<>"'`{_UNSPACED}"""
_TOKEN = re.compile(
    rf"""{THROWN}|(?P<quoted>(?<![\w\\])(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')(?![\w:]))"""
    rf"|(?P<value>(?=[\dA-Z]){TIME}(?![^{_BREAK}.])(?:(?<=:\d\d) \d{{4}}\b)?"  # a time,
    r"""|(?:[a-z]{2,10}+://|/(?=\w)|[A-Z]:[\\/])[^\s"'`,;|<>()\[\]{}]*[\w/]"""  # a URL or a path,
    r"|(?:[0-9a-fA-F]{0,4}+:){2,8}+[0-9a-fA-F]{1,4}+\b)"  # or an IPv6 or MAC address
    rf"|(?:[.!?]?+[^{_BREAK}.!?]++)++|[{_UNSPACED}]++"
)
_VALUE = re.compile(
    r"null|nil|.*?(?:[\d/@]|\\\w).*|[a-f]{8,}|[A-F]{8,}"  # a number, an id, a path or an address,
    r"|[a-z_-]++\.[a-z_-]++|[a-z][\w-]*+(?:\.[\w$-]++){2,}+"  # or a host, a file or a class
)
_UNITS = r"[kKMGTP]?i?B|[kKmMgG]b|bytes?|[nuµm]?s|secs?|(?:milli)?seconds?|mins?|minutes?|hours?|days?"
_UNIT = re.compile(_UNITS)
_CODE = re.compile(r"-?\d{1,4}")
_NUMBERED = r"(?<![^_.-])[^\d_.-]*+\d[^_.-]*+"  # a piece of a name that has a digit
_NUMBERED_PIECES = re.compile(rf"{_NUMBERED}(?:[_.-]{_NUMBERED})*+")
COUNTED = re.compile(rf"%| (?:{_UNITS}|[a-z]{{3,}}s)\b(?![=:])")  # what follows an amount, as in "250 rows"


def value_spans(line: str, start: int) -> list[Span]:
    """Where the values are in the message that begins at `start`. No digit is told from another."""
    tokens = list(_tokens(line, start, len(line)))
    is_value = [bool(token.lastgroup) or _is_value(token[0]) for token in tokens]
    statuses, has_words = _statuses(tokens, is_value), not all(is_value)
    spans, before = [], " "
    for at, token in enumerate(tokens):
        text, (begin, end) = token[0], token.span()
        if token.lastgroup == "quoted":
            spans.append((begin + 1, end - 1))
        elif is_value[at] and not token.lastgroup and (_holds_outcome(text) or not has_words):
            # Only the words inside `job_12_finished` tell its event.
            spans += [(begin + piece.start(), begin + piece.end()) for piece in _NUMBERED_PIECES.finditer(text)]
        elif (is_value[at] and at not in statuses) or (before[-1].isdigit() and _UNIT.fullmatch(text)):
            spans.append((begin, end))
        before = text
    return spans


def _tokens(line: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """A quoted text is one token, unless it opens the message, follows a status key or tells an outcome."""
    before = ""
    for token in _TOKEN.finditer(line, start, end):
        if token.lastgroup == "quoted" and (not before or last_part(before) in STATUS_KEYS or _is_prose(token[0])):
            yield from _tokens(line, token.start() + 1, token.end() - 1)
        else:
            yield token
        before = token[0]


def _is_prose(quoted: str) -> bool:
    return any(is_outcome(word) for word in re.split(r"[\s:,]+", quoted[1:-1]) if not _is_value(word))


@cached
def _is_value(token: str) -> bool:
    return bool(_VALUE.fullmatch(token)) and not EXCEPTION.fullmatch(token)


@cached
def _holds_outcome(name: str) -> bool:
    if re.search(r"[/\\@]", name):  # a path or an address is a value, whatever it is called
        return False
    # A short piece of a dotted name, such as "info" or "no", is more likely the end of a host's.
    words = [piece for piece in re.split(r"[_.-]", name) if piece.isalpha() and (len(piece) > 4 or "." not in name)]
    return any(is_outcome(word) or (len(word) > 6 and word.endswith("ed")) for word in words)


def _statuses(tokens: list[re.Match[str]], is_value: list[bool]) -> set[int]:
    """Which tokens are numbers that tell one event from another, as exit codes and HTTP statuses do."""
    found, unnamed = set(), []
    for at, token in enumerate(tokens):
        if is_value[at] and _CODE.fullmatch(token[0]) and not COUNTED.match(token.string, token.end()):
            key = last_part(tokens[at - 1][0]) if at else ""
            # Four digits are a code only after "error". Elsewhere they are more likely a PIN or a postal code.
            is_error = any("err" in each[0].lower() for each in tokens[max(at - 2, 0) : at])
            if key in CODE_KEYS and (len(token[0].lstrip("-")) < 4 or is_error):
                found.add(at)
            elif len(token[0]) == 3 and (not key or is_value[at - 1]):
                unnamed.append(at)
    # An access log has its status soon after the request's method or, in a few formats, before it.
    if unnamed and not found and (methods := [at for at, token in enumerate(tokens) if token[0] in HTTP_METHODS]):
        return {next((at for at in unnamed if at > methods[0]), unnamed[-1])}
    return found

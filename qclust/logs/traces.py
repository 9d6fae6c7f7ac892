"""Entries of several lines, such as a message with a stack trace."""

import re
from collections.abc import Iterator, Sequence

from qclust.logs.headers import read_header
from qclust.logs.words import CLASS, EXCEPTION

MAX_EXCEPTIONS = 3  # named in one template

_UNSEEN = re.compile(r"\x1b\[[\d;]*+m|[\0\r]")
_FIRST_NAME = re.compile(r"(?m)^(?:Caused by: |Uncaught )?([\w$.]++)(?::|$)")
_CLASS = re.compile(CLASS)
_TRACE_START = re.compile(r"Traceback \(most|Exception in thread|goroutine \d+ \[|Stack ?trace:")
_TRACE_MIDDLE = re.compile(r"Caused by: |During handling of the|The above exception was|created by |[]}][,;]?$")
_CALL = re.compile(r"[^\s(]++\(.*\)$")


def visible(text: str) -> str:
    """Without colour codes and control characters, and with plain spaces."""
    return text if text.isprintable() else _UNSEEN.sub("", text).replace("\xa0", " ")


def exceptions_in(trace: str) -> list[str]:
    """The exceptions that a stack trace names, each once."""
    names = dict.fromkeys(_FIRST_NAME.findall(trace))
    return [name for name in names if EXCEPTION.fullmatch(name) or _CLASS.fullmatch(name)][:MAX_EXCEPTIONS]


def entry_starts(lines: Sequence[str]) -> Iterator[int]:
    """The places of the lines that start an entry. Every other line continues one."""
    lines, first = [visible(line) or " " for line in lines], 0
    for at, line in enumerate(lines):
        if not (at and _continues(lines[first], lines[at - 1], line, lines[min(at + 1, len(lines) - 1)])):
            yield (first := at)


def _continues(first: str, before: str, line: str, after: str) -> bool:
    """Whether a line belongs to the entry that began with `first`."""
    if line[0].isspace():  # unless the whole log is indented, or pads its levels to one width
        return _indent(line) > _indent(first) and not read_header(line).end
    if _TRACE_MIDDLE.match(line):
        return True
    if before[0].isspace() and _indent(before) > _indent(first) and not after[0].isspace():
        return bool(exceptions_in(line))  # Python names the exception below its frames
    # Java and JavaScript name it above them, and Go writes each call above its file.
    if _TRACE_START.match(line) or (after[0].isspace() and (exceptions_in(line) or _CALL.match(line))):
        header = read_header(first)
        is_routine = header.level in ("TRACE", "DEBUG", "INFO")  # so the trace is from elsewhere in the program
        return bool(header.end and not is_routine) or bool(_TRACE_MIDDLE.match(before))
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

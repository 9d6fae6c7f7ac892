"""Entries of several lines, such as a message with a stack trace."""

import re
from collections.abc import Iterator, Sequence

from qclust.logs.headers import read_header
from qclust.logs.words import EXCEPTION

MAX_EXCEPTIONS = 3  # named in one template

_THROWN = re.compile(r"(?m)^(?:Caused by: |Uncaught )?([\w$.]++)(?=:|\s*?$)")
_TRACE_START = re.compile(r"Traceback \(most|Exception in thread|goroutine \d+ \[|Stack ?trace:")
_TRACE_MIDDLE = re.compile(r"Caused by: |During handling of the|The above exception was|created by |[]}][,;]?$")


def exceptions_in(trace: str) -> list[str]:
    """The exceptions that a stack trace names, each once."""
    return list(dict.fromkeys(filter(EXCEPTION.fullmatch, _THROWN.findall(trace))))[:MAX_EXCEPTIONS]


def entry_starts(lines: Sequence[str]) -> Iterator[int]:
    """The places of the lines that start an entry. Every other line continues one. No line may be blank."""
    first = 0
    for at, line in enumerate(lines):
        if not (at and _continues(lines[first], lines[at - 1], line, lines[min(at + 1, len(lines) - 1)])):
            yield (first := at)


def _continues(first: str, before: str, line: str, after: str) -> bool:
    """Whether a line belongs to the entry that began with `first`."""
    if line[0].isspace():  # unless the whole log is indented, or pads its levels to one width
        return _indent(line) > _indent(first) and not read_header(line).end
    if _TRACE_MIDDLE.match(line):
        return True
    if before[0].isspace() and before is not first and exceptions_in(line):  # Python names the exception last
        return not after[0].isspace()
    # Java and JavaScript name the exception above its frames, and Go writes each call above its file.
    if _TRACE_START.match(line) or (after[0].isspace() and (exceptions_in(line) or line.endswith(")"))):
        # A trace below a routine line was written by another part of the program.
        header = read_header(first)
        is_routine = header.level in ("TRACE", "DEBUG", "INFO")
        return (bool(header.end) and not is_routine and not read_header(line).logger) or before.endswith("occurred:")
    return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())

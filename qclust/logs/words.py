"""The words with which logs tell one event from another. They never become part of a slot."""

# ruff: noqa: SIM905

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

# Each level, and the ways to write it. The letters are those of Android and glog, and the numbers Pino's and Bunyan's.
_SPELLINGS = {
    "TRACE": "trace trc verbose vrb finer finest v 10",
    "DEBUG": "debug dbg dbug fine d 20",
    "INFO": "info inf information informational log i 30",
    "NOTICE": "notice note",
    "WARN": "warn warning wrn w 40",
    "ERROR": "error err erro severe e 50",
    "CRITICAL": "critical crit",
    "FATAL": "fatal ftl panic emerg emergency f 60",
}
LEVELS = {spelling: level for level, spellings in _SPELLINGS.items() for spelling in spellings.split()}

HTTP_METHODS = frozenset("GET HEAD POST PUT PATCH DELETE OPTIONS CONNECT".split())

OUTCOMES = frozenset(
    """
    debug info notice warn warning error errors err severe critical alert fatal panic exception
    true false ok success successful successfully succeeded passed done complete completed finished
    fail fails failed failure failures abort aborted crash crashed killed timeout cancelled canceled skipped retry
    accepted allowed granted denied declined refused rejected forbidden unauthorized expired
    no not never cannot unable invalid illegal unknown missing bad corrupt
    up down online offline ready healthy unhealthy available unavailable unreachable enabled disabled
    start starting started running stop stopping stopped shutdown login logout connect disconnect hit miss
    """.split()
)

# What follows one of these is an outcome, whatever it is: `status=404`, `exit code 1`, `reason: Evicted`.
CODE_KEYS = frozenset("status statuscode code exit exited rc errno error signal".split())
# After these others, a word is an outcome too, but a number may be anything.
STATUS_KEYS = CODE_KEYS | frozenset("state result outcome reason action".split())

DETAIL = "\x1f"  # stands before each detail that is added to a message, such as a status or an exception

# A class is an exception if its name says so or, like `DoesNotExist`, if a stack trace or a field gave it as a detail.
CLASS = r"(?:[a-z_]\w*+\.)++[A-Z][\w$.]*+|(?:[A-Z][a-z]++){2,}+"
THROWN = rf"{DETAIL}(?:{CLASS})(?![^{DETAIL}:])"
EXCEPTION = re.compile(rf"[\w$.:]*[\w$](?:Exception|Error|Fault|Throwable)(?:\$\w+)?|Exception|{THROWN}")

_ERRNO = re.compile(r"E[A-Z]{4,}")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def cached(function: Callable[[str], T]) -> Callable[[str], T]:
    """Remembers the results for short words only, so that a server that meets long ones doesn't grow."""
    remembering = lru_cache(10_000)(function)
    return lambda word: remembering(word) if len(word) < 200 else function(word)


@cached
def is_outcome(word: str) -> bool:
    """Whether a word says how things went, or is a name that holds such a word, like `TASK_FAILED` or `NotReady`."""
    if word.lower() in OUTCOMES or word in HTTP_METHODS or word.endswith("n't") or _ERRNO.fullmatch(word):
        return True
    # A short part such as "Ok" also turns up by chance, in random ids.
    parts = [*re.split(r"[_.-]", word), *(part for part in _PART.findall(word) if len(part) > 3)]
    return not OUTCOMES.isdisjoint(map(str.lower, parts)) or bool(EXCEPTION.fullmatch(word))


@cached
def last_part(name: str) -> str:
    """`code`, for `exit_code`, `statusCode` or `http.status.code=`."""
    return (_PART.findall(name) or [""])[-1].lower()

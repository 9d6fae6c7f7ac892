"""Telling a line's header from its message, with no format given.

The start of the line is cut into parts, and each part gets a letter for its kind. A header is a pattern of those:

T  a time           B  brackets, as around a thread   N  a logger, such as `sshd[12]:` or `com.shop.Cart`
L  a level          V  a value, such as a pid         D  a dotted name, which may be a logger, a host or a file
l  a level's letter S  a separator                    n  three digits, which may be a pid or an HTTP status
w  a word that may name a program                     x  anything else, which no header has
"""

import re
from functools import lru_cache
from typing import NamedTuple

from qclust.logs.words import EXCEPTION, LEVELS, OUTCOMES, STATUS_KEYS

MAX_CHARS = 400  # of a header
MAX_PARTS = 20

_WEEKDAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? "
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_IN_DIGITS = r"\d{1,4}[/-]\d\d[/-]\d{2,4}|\d{4}\.\d\d\.\d\d|\d\d\.\d\d\.\d{4}"
_DATE = rf"(?:{_MONTH}  ?\d\d?(?:,? \d{{4}})?|\d\d?[ /-]{_MONTH}[ /-]\d{{2,4}}|{_IN_DIGITS})"
_CLOCK = r"\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| (?:[AP]M|UTC|GMT|CET|[A-Z]{1,2}[SD]T))?"
TIME = rf"(?:(?:{_WEEKDAY})?{_DATE}(?:,?[ T:]{_CLOCK})?|{_CLOCK})\b"

# A time, a host and a program. With any other time than syslog's own, only a pid shows that it is a program.
_SYSLOG = re.compile(rf"(?:<\d+>)?(?={_MONTH}|\S+ \S+ \S+\]: ){TIME} (?![A-Z]+ )[\w.-]+ ([^\s:\[]+)(?:\[\d+\])?: +")
_NEW_SYSLOG = re.compile(r"<\d+>\d \S+ \S+ (\S+) \S+ \S+ (?:-|(?:\[[^]]*+\])++) ")  # as in RFC 5424
_PART = re.compile(
    "|".join(
        [
            rf"(?:{TIME}:?|[IWEF]\d{{4}} {_CLOCK})(?![^\s|,])",  # the second is glog's level and time
            r"\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]:?",
            r"std(?:out|err) [FP]\b",  # what a container runtime puts after the time
            r"- [\w.@-]+(?= \[\d\d/)",  # an access log's user
            r"[A-Z]{4,8}(?=:[\w.]+:)|(?<=[A-Z]):[\w.]+:",  # Python's default, as in INFO:root:message
            r"[|,]|[^\s|,]+",
        ]
    )
)
_KINDS = {
    "T": rf"{TIME}:?|\[.*?\d:\d\d:\d\d.*",
    "B": r"\[.*\]:?|\S+ \S+|\d+#\d+:|\*\d+",  # the last two are nginx's worker and connection
    "S": r"[-|,:#*]{1,3}",
    "l": r"[VDIWEF]",
    "n": r"\d{3}",
    "N": r"[^\W\d][\w.$/@()-]*+(?:\[\d+\]:?|:\d+[]:]?)"  # with a pid or a line number,
    r"|(?=.*[a-z][A-Z.:_].)[^\W\d][\w.$]*+(?:::\w++)*+:|:[\w.]+:"  # or a compound name with a colon,
    r"|(?:[a-z]\w*+\.)++[A-Z][\w$]*+",  # or a class
    "D": r"[^\W\d]\w*+(?:\.[^\W\d]\w*+)++",
    "V": r'[^\d@="]*+[\d@][^="]*+',
    "w": r"(?![A-Z][a-z]+$)[\w-]+",  # a word with one capital is more likely to start a sentence
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_HEADER = re.compile(
    r"""(?: (?:w|lS)?[VDBS]*T (?:[TVDBSn]*[wN]){0,3}? [TVDBSn]*L(?!$)  # a time, a few words and a level,
          | [VDBSn]*L | V*T[Vn]+l                                      # or a level with no word before it,
          | (?:wS)?[VDBS]*T )                                          # or a time alone;
        (?: [VD]*[TBS] | n(?=S?B) )*                                   # then threads, request ids and the like,
        (?: (?:[VDn]*N|[wD]S|DB) [BS]* )?                              # and the logger""",
    re.X,
)
_LEVEL = re.compile(
    r"^([IWEF])\d{4} |^([VDIWEF])$"  # a letter,
    r"|^([A-Za-z]{3,}):$|[\[:]([A-Za-z]{3,}) *\]"  # a word that is set off, as in "info:" or "[core:warn]",
    r"|(?:^|[\[ ])([A-Z]{3,})(?=$|[] /])"  # or a word in capitals, alone or in brackets
)
_WORD = re.compile(r"(?<![\w-])[^\W\d]++(?![\w-])")


class Header(NamedTuple):
    end: int = 0  # where the message starts
    level: str = ""
    logger: str = ""  # or the program. The host and the thread are left out, since one event happens in many.


def read_header(line: str) -> Header:
    if syslog := _SYSLOG.match(line, 0, MAX_CHARS) or _NEW_SYSLOG.match(line, 0, MAX_CHARS):
        return Header(syslog.end(), "", _name(syslog[1]))
    parts, kinds = [], ""
    for part in _PART.finditer(line, 0, MAX_CHARS):
        parts.append(part)
        kinds += _kind(part[0])
        if kinds[-1] == "x" or len(parts) == MAX_PARTS:
            break
    if not (header := _HEADER.match(kinds)):
        return Header()
    levels = [_level(part[0]) for part, kind in zip(parts, header[0], strict=False) if kind in "Ll"]
    names = [_name(part[0]) for part, kind in zip(parts, header[0], strict=False) if kind in "NDw"]
    return Header(parts[header.end() - 1].end(), levels[-1] if levels else "", " ".join(names))


@lru_cache(10_000)
def _kind(part: str) -> str:
    if len(part) > 1 and _level(part):
        return "L"
    found = _KIND.fullmatch(part)
    if not found or EXCEPTION.fullmatch(part.rstrip(":")):
        return "x"
    tells_outcome = any(word in OUTCOMES or word in STATUS_KEYS for word in _WORD.findall(part.lower()))
    return "x" if tells_outcome and found.lastgroup in ("B", "w") else str(found.lastgroup)


def _level(part: str) -> str:
    spellings = ("".join(groups).lower() for groups in _LEVEL.findall(part))
    return next((LEVELS[spelling] for spelling in spellings if spelling in LEVELS), "")


@lru_cache(10_000)
def _name(logger: str) -> str:
    """A logger's name without its pid or line number."""
    return re.sub(r"\[\d+\]|:\d+\]?", "", logger).strip(":")

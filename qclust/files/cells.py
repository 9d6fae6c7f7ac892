"""A workbook's values as text."""

import re
from datetime import datetime, time
from functools import lru_cache

# The parts of a number format: quoted or escaped text, a colour or condition, padding, or one character.
_TOKEN = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].|.')
_AT_MOST = re.compile(r"\[<=(\d+)\]([^;]*);(.*)")  # the format for phone numbers has one part for each length
_PLACES = ("0", "#")


def cell_text(value: object, number_format: str | None = None) -> str:
    """A number keeps what its format adds to a code (02139, 555-0100, 1.10), but is never rounded or given a unit."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        plain = str(int(value)) if abs(value) < 1e18 and value == int(value) else f"{value:.15g}"
        return _formatted(plain, number_format) if number_format and "e" not in plain else plain
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat()
    return str(value)


def _formatted(plain: str, number_format: str) -> str:
    if parts := _AT_MOST.fullmatch(number_format):
        number_format = parts[2] if float(plain) <= int(parts[1]) else parts[3]
    decimals, mask = _parsed(number_format)
    if decimals:
        whole, _, fraction = plain.partition(".")
        return f"{whole}.{fraction.ljust(decimals, '0')}"
    return _masked(plain, mask) if mask and plain.isdigit() else plain


@lru_cache(1_000)
def _parsed(number_format: str) -> tuple[int, tuple[str, ...]]:
    """The number of decimals that a format always shows, and its tokens if it lays out the digits of a code."""
    tokens = [token for token in _TOKEN.findall(number_format + ";") if token[0] not in "[_*"]
    tokens = tokens[: tokens.index(";")] if ";" in tokens else []  # the later sections are for negatives and text
    if {"%", "E", "e", "/"}.intersection(tokens):
        return 0, ()
    if "." in tokens:
        return tokens[tokens.index(".") :].count("0"), ()
    # An amount has one zero and perhaps thousands. A code has several zeros, or dashes among its digits.
    bare = "".join(token.strip('\\"') for token in tokens)
    is_code = "," not in tokens and (tokens.count("0") > 1 or ("#" in tokens and "#-#" in bare))
    return 0, tuple(tokens) if is_code else ()


def _masked(digits: str, mask: tuple[str, ...]) -> str:
    """The digits go into the mask's places from the right, and the first place takes any that are left over."""
    first = min(index for index, token in enumerate(mask) if token in _PLACES)
    parts = []
    for index, token in reversed(list(enumerate(mask))):
        if token in _PLACES:
            taken = digits if index == first else digits[-1:]
            digits = digits.removesuffix(taken)
            parts.append(taken or token.strip("#"))
        else:
            parts.append(token[1:] if token[0] == "\\" else token.strip('"'))
    return "".join(reversed(parts))

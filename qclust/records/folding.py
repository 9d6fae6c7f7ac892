"""Evening out the differences in spelling that never tell two records apart."""

import re
import unicodedata

# A number, a hexadecimal id or a dotted address, and then any digits inside a word.
_NUMBER = re.compile(r"(?<![^\W_])(?:0x)?[a-f]{0,32}\d[\da-f]*(?![^\W_])|\d+", re.I)
_NUMBERS = re.compile(r"-?0(?:[-.,:]+0)*")
# The start of a link: with its host, which says little, unless there is no path.
_SITE = re.compile(r"https?://(?:[^\s/]+/(?=\w)|www\.)?", re.I)
_PART = re.compile(r"\d+|\D+")
_PLACEHOLDER = re.compile(
    r"n ?a|nan|nil|none|null|tb[acd]|unknown|unspecified|undefined|missing|blank|empty|no (?:data|value)|x{3,}"
    r"|(?:not|none) (?:applicable|available|given|known|listed|provided|set|specified|stated|supplied)|0(?: ?0){3,}"
)
_ACCENTS = range(0x300, 0x370)
_LIGATURES = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}


class _Folds(dict[int, str]):
    """A table for `str.translate` that works each character out when it first meets it."""

    def __missing__(self, code: int) -> str:
        plain = "".join(part for part in unicodedata.normalize("NFKD", chr(code)) if ord(part) not in _ACCENTS)
        plain = "".join(str(int(part)) if part.isdecimal() else part for part in plain)  # the digits of every script
        folded = "".join(_LIGATURES.get(part, part) if _is_kept(part) else " " for part in plain.casefold())
        if code < 0x10000:  # so that the table can't grow to all of Unicode
            self[code] = folded
        return folded


_FOLDS = _Folds()


def fold(text: str) -> list[str]:
    """The words and numbers of a text, without case, accents, punctuation or the site of a link."""
    return [part for word in tokens(text) for part in _PART.findall(word)]


def tokens(text: str) -> list[str]:
    """As `fold`, but a code of letters and digits, such as 6a, stays whole."""
    if "://" in text:
        text = _SITE.sub(" ", text)
    return text.translate(_FOLDS).split()


def mask_digits(text: str) -> str:
    """Every number, time, address and hexadecimal id becomes 0."""
    return _NUMBERS.sub("0", _NUMBER.sub("0", text))


def is_placeholder(folded: str) -> bool:
    """Whether a value, as its folded words, only says that there is none."""
    return bool(_PLACEHOLDER.fullmatch(folded))


def _is_kept(character: str) -> bool:
    """Letters, digits, the vowel signs of Indic scripts, and emoji."""
    category = unicodedata.category(character)
    return category[0] in "LNM" or category == "So"

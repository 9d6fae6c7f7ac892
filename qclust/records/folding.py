"""Evening out the differences in spelling that never tell two records apart."""

import re
import unicodedata

SLOT_WORDS = 5  # different words in one place that make it a slot
SLOT_CONTEXT = 2  # words that the lines share before it

# A number, a hexadecimal id or a dotted address, and then any digits inside a word.
_NUMBER = re.compile(r"(?<![^\W_])(?:0x)?[a-f]{0,32}\d[\da-f]*(?![^\W_])|\d+", re.I)
_NUMBERS = re.compile(r"-?0(?:[-.,:]+0)*")
# The start of a link: with its host, which says little, unless there is no path.
_SITE = re.compile(r"https?://(?:[^\s/]+/(?=\w)|www\.)?", re.I)
_WORD = re.compile(r"\d+|[^\d ]+")
_ACCENTS = range(0x300, 0x370)
_LIGATURES = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i"}


class _Folds(dict[int, str]):
    """A table for `str.translate` that works each character out when it first meets it."""

    def __missing__(self, code: int) -> str:
        plain = "".join(part for part in unicodedata.normalize("NFKD", chr(code)) if ord(part) not in _ACCENTS)
        folded = "".join(_LIGATURES.get(part, part) if _is_kept(part) else " " for part in plain.casefold())
        if code < 0x10000:  # so that the table can't grow to all of Unicode
            self[code] = folded
        return folded


_FOLDS = _Folds()


def fold(text: str) -> list[str]:
    """The words and numbers of a text, without case, accents, punctuation or the site of a link."""
    if "://" in text:
        text = _SITE.sub(" ", text)
    return _WORD.findall(text.translate(_FOLDS))


def mask_digits(text: str) -> str:
    """Every number, time, address and hexadecimal id becomes 0."""
    return _NUMBERS.sub("0", _NUMBER.sub("0", text))


def mask_slots(lines: list[list[str]]) -> None:
    """In log lines, a user's or a file's name is as variable as a number, and becomes 0 too.

    Such a slot is where lines of one length that start alike, or end alike, go on with many different words.
    """
    for _ in ("from the start", "from the end"):
        alike: dict[int, list[list[str]]] = {}
        for words in lines:
            alike.setdefault(len(words), []).append(words)
        waiting = [(group, 0) for group in alike.values()]
        while waiting:
            group, at = waiting.pop()
            if len(group) < SLOT_WORDS or at == len(group[0]):
                continue
            branches: dict[str, list[list[str]]] = {}
            for words in group:
                branches.setdefault(words[at], []).append(words)
            if len(branches) >= SLOT_WORDS and at >= SLOT_CONTEXT:
                for words in group:
                    words[at] = "0"
                branches = {"0": group}
            waiting += [(branch, at + 1) for branch in branches.values()]
        for words in lines:
            words.reverse()


def _is_kept(character: str) -> bool:
    """Letters, digits, the vowel signs of Indic scripts, and emoji."""
    category = unicodedata.category(character)
    return category[0] in "LNM" or category == "So"

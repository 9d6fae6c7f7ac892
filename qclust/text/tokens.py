"""Finding the words in a batch of texts, and what stands between them."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex
import stopwordsiso

from qclust.compiled import compiled, inner
from qclust.text.hashing import code_points, mix
from qclust.text.scripts import KATAKANA, UNSPACED

# What stands before a token. From SPACE on, the token continues the phrase of the one before it.
BREAK = 0  # punctuation, or the start of a text
DASH = 1  # a dash or bar between spaces, as before a site's name in a title, or a new line that begins afresh
SPACE = 2
SEAM = 3  # nothing, between two pieces of a script without spaces
GLUE = 4  # "high-speed", "AT&T"
APOSTROPHE = 5
# The other kinds of character.
_LETTER, _DIGIT, _UNSPACED = 6, 7, 8

SEAM_MARK = "\u200b"  # a zero-width space, which is put between those pieces
_CHARACTERS = {
    SPACE: r"[ \r\n\u00a0]",
    SEAM: SEAM_MARK,
    GLUE: r"[-‐&]",
    APOSTROPHE: r"['’]",
    _LETTER: r"[\p{L}\p{N}\p{M}_@\u200c\u200d]",
    _UNSPACED: UNSPACED.pattern.removesuffix("+"),
    _DIGIT: r"\d",
}
_THAI_TAIL = r"[\p{M}ะาำๅ]"
# A piece is the smallest stretch that a word can't end inside: a stop word, a run of kana, a Thai syllable or else
# one character.
_PIECE = rf"\L<stop_words>(?!{_THAI_TAIL})|[{KATAKANA}]+|\p{{Hiragana}}+|[เแโใไ]?.(?:[ั็][่-๋]?.|{_THAI_TAIL}|.[ิุ]?์)*"


class Tokens(NamedTuple):
    """Token i is `text[starts[i]:ends[i]]`."""

    text: str
    bounds: np.ndarray  # (texts + 1,) the first token of each text, then the number of tokens
    starts: np.ndarray
    ends: np.ndarray
    gaps: np.ndarray  # what stands before each
    hashes: np.ndarray

    def words(self, chosen: np.ndarray) -> list[str]:
        spans = zip(self.starts[chosen].tolist(), self.ends[chosen].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]


def tokenize(texts: list[str]) -> Tokens:
    text, offsets, codes, kinds = _joined(texts)
    if kinds.max() == _UNSPACED:
        unspaced = set((offsets.searchsorted((kinds == _UNSPACED).nonzero()[0]) - 1).tolist())
        texts = [UNSPACED.sub(_in_pieces, own) if row in unspaced else own for row, own in enumerate(texts)]
        text, offsets, codes, kinds = _joined(texts)
    starts, ends, gaps, hashes = _scan(codes, kinds)
    return Tokens(text, starts.searchsorted(offsets), starts, ends, gaps, hashes)


def _joined(texts: list[str]) -> tuple[str, np.ndarray, np.ndarray, np.ndarray]:
    """One text, the place just before each of its parts, and each character's code point and kind."""
    # The padding lets the scanner look a few characters behind and ahead without a test for the ends.
    text = "\0".join(["\0\0\0", *texts, "\0\0\0"])
    offsets = np.array([3, *map(len, texts)], np.int32).cumsum(dtype=np.int32) + np.arange(
        len(texts) + 1, dtype=np.int32
    )
    return text, offsets, (codes := code_points(text)), _classify(codes, _kinds())


@compiled
def _classify(codes: np.ndarray, kind_of: np.ndarray) -> np.ndarray:
    kinds = np.empty(len(codes), np.uint8)
    for at, code in enumerate(codes):
        kinds[at] = kind_of[np.uint32(min(code, len(kind_of) - 1))]
    return kinds


@compiled
def _scan(codes: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, ...]:
    most = len(codes) // 2
    starts, ends = np.empty(most, np.int32), np.empty(most, np.int32)
    gaps, hashes = np.empty(most, np.uint8), np.empty(most, np.int64)
    count = at = end = 0
    while at < len(codes):
        if kinds[at] >= _LETTER:
            starts[count], gaps[count], digest = at, _gap(codes, kinds, at, at - end), 0
            while kinds[at] >= _LETTER:
                digest, at = mix(digest, codes[at]), at + 1
            end = at if kinds[at] == SPACE else _word_end(codes, kinds, starts[count])
            while at < end:
                digest, at = mix(digest, codes[at]), at + 1
            ends[count], hashes[count], count = end, digest, count + 1
        at += 1
    return starts[:count], ends[:count], gaps[:count], hashes[:count]


@inner
def _word_end(codes: np.ndarray, kinds: np.ndarray, start: int) -> int:
    """A word is letters and digits. Codes such as F-35, 802.11, 401(k), C++ and C# keep their punctuation."""
    at = start
    while kinds[at] >= _LETTER or (kinds[at] == GLUE and kinds[at + 1] == _DIGIT) or _is_inner_dot(codes, kinds, at):
        at += 1
    if kinds[at - 1] == _DIGIT and codes[at] == ord("(") and kinds[at + 1] == _LETTER and codes[at + 2] == ord(")"):
        return at + 3 * (kinds[at + 3] < _LETTER)
    if at == start + 1 and kinds[start] == _LETTER:
        signs = 1 if codes[at] == ord("#") else 2 if codes[at] == codes[at + 1] == ord("+") else 0
        return at + signs * (kinds[at + signs] < _LETTER)
    return at


@inner
def _is_inner_dot(codes: np.ndarray, kinds: np.ndarray, at: int) -> bool:
    """As in "Node.js" and "802.11", and unlike a full stop that lacks its space."""
    starts_sentence = _is_capital(codes[at + 1]) and not _is_capital(codes[at - 1])
    return codes[at] == ord(".") and kinds[at + 1] >= _LETTER and not starts_sentence


@inner
def _is_capital(code: int) -> bool:
    return ord("A") <= code <= ord("Z")


@inner
def _gap(codes: np.ndarray, kinds: np.ndarray, start: int, width: int) -> int:
    """What the `width` characters before a token amount to."""
    if width == 1 and codes[start - 1] != ord("\n"):
        return kinds[start - 1]
    spaces = lines = 0
    while spaces < width and kinds[start - 1 - spaces] == SPACE:
        spaces, lines = spaces + 1, lines + (codes[start - 1 - spaces] == ord("\n"))
    if lines and (lines > 1 or spaces < width or _is_capital(codes[start])):  # otherwise the line was only wrapped
        return DASH
    if spaces == width:
        return SPACE
    if width == 2 and codes[start - 2] == ord(".") and _is_capital(codes[start - 3]) and kinds[start - 4] == SPACE:
        return kinds[start - 1]  # after an initial: "James M. Cain"
    if width == 3 and codes[start - 2] == ord("&") and kinds[start - 3] == kinds[start - 1] == SPACE:
        return SPACE
    is_dash = codes[start - 2] in (ord("-"), ord("|"), ord("–"), ord("—"))
    return DASH if is_dash and kinds[start - 3] == kinds[start - 1] == SPACE else BREAK


def _in_pieces(run: regex.Match[str]) -> str:
    """A run of a script without spaces, with a seam around each piece."""
    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() : run.end() + 1]
    pieces = SEAM_MARK.join(_piece_pattern().findall(run[0]))
    return SEAM_MARK * before.isalnum() + pieces + SEAM_MARK * after.isalnum()


@cache
def _piece_pattern() -> regex.Pattern[str]:
    stop_words = [word for word in stopwordsiso.stopwords(["zh", "th"]) if word[1:] and UNSPACED.fullmatch(word)]
    # Trying the list is slow, so first see whether the next two characters could begin any word on it.
    first, second = ("".join(sorted({word[place] for word in stop_words})) for place in (0, 1))
    return regex.compile(f"(?=[{first}][{second}]){_PIECE}", stop_words=stop_words)


@cache
def _kinds() -> np.ndarray:
    """The kind of each code point below 0x33500. All above it count as BREAK."""
    every = np.arange(0x33500, dtype=np.int32).tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(len(every), BREAK, np.uint8)
    for kind, characters in _CHARACTERS.items():
        for run in regex.finditer(f"{characters}+", every):
            kinds[run.start() : run.end()] = kind
    return kinds

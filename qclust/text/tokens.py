"""Finding the words in a whole batch of text at once, by array operations on its code points."""

from functools import cache
from typing import NamedTuple

import numpy as np
import regex
import stopwordsiso

# Kinds of character. One space, apostrophe or piece of glue between two words keeps them in one phrase.
_BREAK, _SIGN, _SPACE, _APOSTROPHE, _GLUE, _LETTER, _UNSPACED = range(7)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e4e\p{Lao}\p{Khmer}\p{Myanmar}]"
_CHARACTERS = {
    _SIGN: "[+#]",
    _SPACE: r"[ \n\u00a0]",
    _GLUE: r"[-‐&.]",
    _APOSTROPHE: r"['’]",
    _LETTER: r"[\p{L}\p{N}\p{M}_\u200c\u200d]",
    _UNSPACED: UNSPACED,
}
_THAI_TAIL = r"[\p{M}ะาำๅ]"
# With no dictionary, the smallest pieces that a word can't end inside: phrases are rebuilt from those that recur.
_PIECE = rf"\L<stop_words>(?!{_THAI_TAIL})|[\p{{Katakana}}ー]+|\p{{Hiragana}}+|[เแโใไ]?.(?:[ั็][่-๋]?.|{_THAI_TAIL}|.[ิุ]?์)*"
_SIGNED = regex.compile(r"(?<=\b[A-Za-z])(?:\+\+|#)(?!\w)")  # C++ and C#
_HASHED_AT_ONCE = 1 << 17  # characters, which is more than any one text has
_HASH_BASE = 0x9E3779B97F4A7C15


class Tokens(NamedTuple):
    """Token i is `text[starts[i]:ends[i]]`."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray  # (texts + 1,) the first token of each text, then the number of tokens
    joined: np.ndarray  # whether it goes on the phrase of the token before
    glued: np.ndarray  # whether it forms one word with that token, as in "B-52", "Node.js" and "O'Reilly"
    suffix: np.ndarray  # whether it's an ending after an apostrophe, as in "Verdi's" or "İzmir'de"
    unspaced: np.ndarray  # whether it's in a script without spaces, and so perhaps only part of a word
    codes: np.ndarray  # (characters,)

    def paired(self, weight: np.ndarray) -> np.ndarray:
        """The second token of each pair of neighbours, in a script without spaces, that has any weight."""
        both = self.joined[1:] & self.unspaced[1:] & self.unspaced[:-1]
        return (both & (weight[1:] + weight[:-1] > 0)).nonzero()[0] + 1

    def words(self, chosen: np.ndarray) -> list[str]:
        spans = zip(self.starts[chosen].tolist(), self.ends[chosen].tolist(), strict=True)
        return [self.text[start:end] for start, end in spans]

    def hashes(self) -> np.ndarray:
        """A 64-bit polynomial hash of each token, from running sums, so that no string need be made."""
        powers, inverses = _powers()
        hashes, first = np.empty(len(self.starts), np.uint64), 0
        while first < len(hashes):
            offset = self.starts[first] - 1
            last = max(self.ends.searchsorted(offset + _HASHED_AT_ONCE), first + 1)
            codes = self.codes[offset : offset + _HASHED_AT_ONCE]
            sums = (codes * powers[: len(codes)]).cumsum()
            before, final = self.starts[first:last] - (offset + 1), self.ends[first:last] - (offset + 1)
            hashes[first:last] = (sums.take(final, mode="clip") - sums[before]) * inverses[before]
            first = last
        return hashes


def tokenize(texts: list[str]) -> Tokens:
    text = f"|{'|'.join(texts)}|"
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds().take(codes, mode="clip")
    for at in (kinds == _SIGN).nonzero()[0].tolist():
        if sign := _SIGNED.match(text, at):
            kinds[at : sign.end()] = _LETTER
    inside = kinds >= _LETTER
    edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
    if kinds.max() == _UNSPACED:
        seams = _seams(text, kinds == _UNSPACED)
        seams = seams[inside[seams] & inside[seams - 1]].repeat(2)  # each ends one token and starts the next
        edges = np.insert(edges, edges.searchsorted(seams), seams)
    starts, ends = edges[::2].copy(), edges[1::2].copy()

    gaps = starts - np.concatenate([[-2], ends])[:-1]
    unspaced = kinds[starts] == _UNSPACED
    link = kinds[starts - 1] * (gaps == 1)  # the kind of the one character since the last token, if there's just one
    breaks = (codes[starts - 1] == ord("\n")).nonzero()[0]  # a line that begins with a capital is a new thought
    link[breaks[codes[starts[breaks]] - ord("A") < 26]] = _BREAK
    glued, suffix = link == _GLUE, link == _APOSTROPHE
    after = suffix.nonzero()[0]
    glued[after] = codes[starts[after] - 2] == ord("O")
    suffix[after] = (ends[after] - starts[after] <= 3) & (kinds[starts[after] - 3] == _LETTER)
    return Tokens(
        text=text,
        starts=starts,
        ends=ends,
        bounds=starts.searchsorted(np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)),
        joined=(gaps == 0) | ((link >= _SPACE) & ~unspaced),
        glued=glued,
        suffix=suffix,
        unspaced=unspaced,
        codes=codes,
    )


def _seams(text: str, unspaced: np.ndarray) -> np.ndarray:
    """Where pieces of unspaced writing begin or end."""
    runs = ((unspaced[1:] != unspaced[:-1]).nonzero()[0] + 1).reshape(-1, 2).tolist()
    ends = {piece.end() for start, end in runs for piece in _piece_pattern().finditer(text, start, end)}
    return np.array(sorted(ends.union(start for start, _ in runs)))


@cache
def _powers() -> tuple[np.ndarray, np.ndarray]:
    """The base's powers from the first, and their inverses, modulo 2⁶⁴."""
    powers, inverses = (
        np.full(_HASHED_AT_ONCE, base, np.uint64).cumprod() for base in (_HASH_BASE, pow(_HASH_BASE, -1, 1 << 64))
    )
    return powers, inverses


@cache
def _piece_pattern() -> regex.Pattern[str]:
    unspaced = regex.compile(f"{UNSPACED}{{2,}}")
    stop_words = [word for word in stopwordsiso.stopwords(["zh", "th"]) if unspaced.fullmatch(word)]
    return regex.compile(_PIECE, stop_words=stop_words)


@cache
def _kinds() -> np.ndarray:
    """The kind of each code point in the planes that hold letters."""
    every = np.arange(0x40000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(len(every), np.uint8)
    for kind, characters in _CHARACTERS.items():
        for run in regex.finditer(f"{characters}+", every):
            kinds[run.start() : run.end()] = kind
    return kinds

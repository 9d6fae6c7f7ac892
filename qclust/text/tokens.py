"""Finding the words in a whole batch of text at once, by array operations on its code points."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
import stopwordsiso

# Kinds of character. One space, apostrophe or piece of glue between two words keeps them in one phrase.
_BREAK, _SPACE, _APOSTROPHE, _GLUE, _LETTER, _UNSPACED = range(6)
_CHARACTERS = {
    _SPACE: r"[ \n\u00a0]",
    _GLUE: r"[-‐&.]",
    _APOSTROPHE: r"['’]",
    _LETTER: r"[\p{L}\p{N}\p{M}_\u200c\u200d]",
    _UNSPACED: (
        UNSPACED
        := r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u0e01-\u0e2e\u0e30-\u0e3a\u0e40-\u0e4e\p{Lao}\p{Khmer}\p{Myanmar}]"
    ),
}
_THAI_TAIL = r"[\p{M}ะาำๅ]"
# With no dictionary, the smallest pieces that a word can't end inside: phrases are rebuilt from those that recur.
_PIECE = rf"\L<stop_words>(?!{_THAI_TAIL})|[\p{{Katakana}}ー]+|\p{{Hiragana}}+|[เแโใไ]?.(?:[ั็][่-๋]?.|{_THAI_TAIL}|.[ิุ]?์)*"
_SIGNED = regex.compile(r"(?<=\b[A-Za-z])(?:\+\+|#)(?!\w)")  # C++ and C#
_WORDS_AT_ONCE = 20_000


class Tokens(NamedTuple):
    """Token i is `text[starts[i]:ends[i]]`."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    bounds: np.ndarray  # (texts + 1,) the first token of each text, then the number of tokens
    joined: np.ndarray  # whether it goes on the phrase of the token before
    glued: np.ndarray  # whether it forms one word with that token, as in "B-52", "Node.js" and "O'Reilly"
    dotted: np.ndarray  # whether a full stop follows
    suffix: np.ndarray  # whether it's an ending after an apostrophe, as in "Verdi's" or "İzmir'de"
    unspaced: np.ndarray  # whether it's in a script without spaces, and so perhaps only part of a word
    codes: np.ndarray  # (characters,) the text with all but its words blanked

    def paired(self, weight: np.ndarray) -> np.ndarray:
        """The second token of each pair of neighbours, in a script without spaces, that has any weight."""
        both = self.joined[1:] & self.unspaced[1:] & self.unspaced[:-1]
        return (both & (weight[1:] + weight[:-1] > 0)).nonzero()[0] + 1

    def words(self) -> Iterator[list[str]]:
        """The tokens as strings, a batch at a time to bound the memory."""
        for first in range(0, len(self.starts), _WORDS_AT_ONCE):
            starts, ends = self.starts[first : first + _WORDS_AT_ONCE], self.ends[first : first + _WORDS_AT_ONCE]
            codes = self.codes[starts[0] : ends[-1]]
            if len(touching := starts[1:][starts[1:] == ends[:-1]]):
                codes = np.insert(codes, touching - starts[0], ord(" "))
            yield str(codes.data, "utf-32-le").split()


def tokenize(texts: list[str]) -> Tokens:
    text = f"|{'|'.join(texts)}|"
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    kinds = _kinds().take(codes, mode="clip")
    if "++" in text or "#" in text:
        for sign in _SIGNED.finditer(text):
            kinds[sign.start() : sign.end()] = _LETTER
    inside = kinds >= _LETTER
    edges = (inside[1:] != inside[:-1]).nonzero()[0] + 1
    starts, ends = edges[::2], edges[1::2]
    if kinds.max() == _UNSPACED:
        seams = _seams(text)
        seams = seams[inside[seams] & inside[seams - 1]]
        starts, ends = np.union1d(starts, seams), np.union1d(ends, seams)

    previous_ends = np.concatenate([[-2], ends])[:-1]
    gaps, before, unspaced = starts - previous_ends, kinds[starts - 1], kinds[starts] == _UNSPACED
    return Tokens(
        text=text,
        starts=starts,
        ends=ends,
        bounds=starts.searchsorted(np.cumsum([0, *map(len, texts)]) + np.arange(len(texts) + 1)),
        joined=(gaps == 0) | ((gaps == 1) & (before != _BREAK) & ~unspaced),
        glued=(gaps == 1) & ((before == _GLUE) | ((before == _APOSTROPHE) & (codes[starts - 2] == ord("O")))),
        dotted=codes[ends] == ord("."),
        suffix=(before == _APOSTROPHE) & (gaps == 1) & (ends - starts <= 3) & (kinds[starts - 3] == _LETTER),
        unspaced=unspaced,
        codes=np.where(inside, codes, np.uint32(ord(" "))),
    )


def _seams(text: str) -> np.ndarray:
    """Where pieces of unspaced writing begin or end."""
    return np.unique([edge for piece in _piece_pattern().finditer(text) for edge in piece.span()])


@cache
def _piece_pattern() -> regex.Pattern[str]:
    unspaced = regex.compile(f"{UNSPACED}{{2,}}")
    stop_words = [word for word in stopwordsiso.stopwords(["zh", "th"]) if unspaced.fullmatch(word)]
    return regex.compile(f"(?={UNSPACED})(?:{_PIECE})", stop_words=stop_words)


@cache
def _kinds() -> np.ndarray:
    """The kind of each code point in the planes that hold letters."""
    every = np.arange(0x40000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.zeros(len(every), np.uint8)
    for kind, characters in _CHARACTERS.items():
        for run in regex.finditer(f"{characters}+", every):
            kinds[run.start() : run.end()] = kind
    return kinds

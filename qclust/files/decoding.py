"""From bytes to text."""

import json

from charset_normalizer import from_bytes

from qclust.errors import InputError

# What Excel saves CSV in, around the world. Short files also fit many rare encodings, so no others are tried.
WINDOWS = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950"]
WESTERN = "cp1252"

_BINARY = "The file is binary, not text. Give CSV, TSV, Excel, JSON, JSON Lines or plain lines."


def decode(data: bytes, encoding: str | None) -> tuple[str, str, list[str]]:
    """The text, its encoding, and a note if that was a guess."""
    name, notes = encoding or json.detect_encoding(data), []
    try:
        text = data.decode(name)
    except LookupError:
        raise InputError(f"The encoding [{name}] is unknown. Give one such as utf-8 or cp1252.") from None
    except UnicodeError as error:
        if name == "utf-8" and data.count(0) > len(data) / 1_000:  # no other encoding would help
            raise InputError(_BINARY) from None
        if encoding or not (guess := _guess(data)):
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"Line {line} is not {name.upper()} text. Save the file as UTF-8, or name its own with --encoding."
            ) from None
        name, text = guess, data.decode(guess)
        notes = [f"The file is not UTF-8, and was read as {name}. If letters look wrong, name another with --encoding."]
    if text.count("\0") > max(len(text) / 200, 10):  # a few are only the padding of a fixed-width field
        raise InputError(_BINARY)
    return text.lstrip("\ufeff").rstrip("\x1a\0"), name, notes


def _guess(data: bytes) -> str | None:
    """A few accented letters fit several encodings equally well. The commonest goes first, and so wins a tie."""
    matches = sorted(from_bytes(data, cp_isolation=WINDOWS), key=lambda m: WESTERN not in m.could_be_from_charset)
    if not matches:
        return None
    best = min(matches)
    return WESTERN if WESTERN in best.could_be_from_charset else best.encoding

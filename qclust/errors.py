"""The errors that qclust raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Options or documents that can't be used. The message names the cause and the fix."""


def suggest(name: str, known: Iterable[str], kind: str) -> str:
    """The fix for a name that isn't known: the nearest one that is, or else a list of them."""
    names = sorted(known)
    if nearest := get_close_matches(name, names, n=1):
        return f"Did you mean [{nearest[0]}]?"
    if not names:
        return f"There are no {kind}."
    return f"The {kind} are: {', '.join(names[:40])}{', ...' if len(names) > 40 else '.'}"

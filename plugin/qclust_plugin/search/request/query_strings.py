"""Finding the fields that a query string names, by the token rules of Lucene's classic query parser."""

import re
from collections.abc import Iterator

EXISTS = "_exists_"  # the field whose values are the names of fields

# A closing mark is optional so that an unclosed one is read once, and not again from each later character.
_TOKEN = re.compile(
    r"""
      (?P<phrase> " (?:[^"\\] | \\.)*+ "? )
    | (?P<mark> [():] )
    | (?P<regex> / (?:\\/ | [^/])*+ /? )
    | (?P<range> [\[{] (?:"(?:\\"|[^"])++" | [^ \]}]++ | [ ])*+ [\]}]? )
    | \^ [\d.]*+
    | (?P<term> (?![+-]) (?:[^ \t\n\r\u3000!():^\[\]"{}~\\/] | \\.)++ )
    """,
    re.X | re.S,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.S)


def fields_in(query: str, default_field: object = None) -> Iterator[str]:
    """Each name before a colon, and each word or phrase that is looked for in `_exists_`, without its escapes."""
    tokens = [token for token in _TOKEN.finditer(query) if token.lastgroup]
    groups = [default_field]  # the field of each pair of parentheses that is open
    field = None  # the one just named, which holds for the next word, phrase or group
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token[0] == "(":
            groups.append(field or groups[-1])
        elif token[0] == ")":
            del groups[max(len(groups) - 1, 1) :]
        elif token[0] == ":":
            continue
        elif following and following[0] == ":":
            yield (field := _unescaped(token))
            continue
        elif (field or groups[-1]) == EXISTS:
            yield _unescaped(token)
        field = None


def _unescaped(token: re.Match[str]) -> str:
    text = token[0][1:-1] if token.lastgroup == "phrase" else token[0]
    return _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), text)

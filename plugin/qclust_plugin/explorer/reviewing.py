"""A file's duplicates with the answers obeyed, and the pairs to ask about next. This runs in a clustering process."""

from typing import Any

import msgspec

from qclust import InputError, Options, Tree
from qclust.documents import as_documents, require_fields
from qclust_plugin.clusterer import check_count
from qclust_plugin.explorer.transfers import Count
from qclust_plugin.http.messages import parse_json

QUESTIONS = 20  # in one dialog; the next one then builds on their answers


class Asked(msgspec.Struct):
    """The body of /_qclust/review, besides the options."""

    docs: list[dict[str, Any] | str]
    decisions: tuple[tuple[Count, Count, bool], ...] = ()  # two places in `docs`, and whether they are one entity


class Reviewed(msgspec.Struct):
    tree: Tree
    doubts: list[tuple[int, int]]


def review(body: bytes) -> bytes:
    from qclust.records.stages import review_records  # a worker imports this module, but must not load that one

    given = parse_json(body, any_size=True)
    try:
        asked = msgspec.convert(given, Asked)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. Send [docs], and any [decisions] as [row, row, true or false].") from None
    check_count(asked.docs)
    if any(max(left, right) >= len(asked.docs) for left, right, _ in asked.decisions):
        raise InputError("[decisions] names a row that [docs] lacks. Count the rows from 0.")
    named = {name: value for name, value in given.items() if name not in Asked.__struct_fields__}
    docs, options = as_documents(asked.docs), Options.parse({"metric": "qgram"} | named)
    require_fields(docs, options.named_fields())
    decisions = [(docs[left], docs[right], same) for left, right, same in asked.decisions]
    found = review_records(docs, options, decisions or None, QUESTIONS)
    return msgspec.json.encode(Reviewed(found.tree, [(doubt.left, doubt.right) for doubt in found.doubts]))

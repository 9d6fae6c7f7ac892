"""Asking a namer for a tree's labels. A document may have dictated the answer, so each label is checked."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

from qclust.encoders.embedding import as_one_text
from qclust.errors import InputError
from qclust.hierarchy.extraction import Group
from qclust.options import Options

TYPICAL_TEXTS, TEXT_CHARS = 5, 300
MAX_LABEL_CHARS = 60

# Invisible characters, markup and addresses. The two joiners are part of Persian and Indic spelling.
_NOT_PLAIN = regex.compile(r"(?![\u200c\u200d])\p{C}|[<>`{}\[\]]|://|www\.")


class Topic(NamedTuple):
    """What a namer is told of a cluster."""

    phrases: list[str]  # its present label, and then its supporting terms
    texts: list[str]  # a few typical ones
    parent: int | None  # its parent's place in the list


Namer = Callable[[list[Topic]], Sequence[str | None]]


def check_namer(namer: object, options: Options) -> None:
    if namer is not None and not callable(namer):
        raise InputError(f"Option [namer] can't be {repr(namer)[:80]}. Give a function, or a qclust.ChatNamer.")
    if namer is not None and options.metric != "cosine":
        raise InputError(f"Only topics can be named by a model. Remove it, or remove the metric [{options.metric}].")


def renamed(
    groups: Sequence[Group],
    namer: Namer,
    texts: Sequence[Sequence[str]],
    relabel: Callable[[Group, str], Group],
    options: Options,
) -> list[Group]:
    """The same groups under the namer's labels. A folder keeps its name, and so does a group with no usable answer."""
    answers = iter(_ask(namer, _topics(groups, texts)))

    def level(siblings: Sequence[Group], above: str) -> list[Group]:
        taken, named = {label.casefold() for label in (above, *(group.label for group in siblings))}, []
        for group in siblings:
            label = _plain(next(answers))
            if label and not (group.folder or label.casefold() in taken or options.blocks(label)):
                taken.add(label.casefold())
                group = relabel(group, label)
            named.append(group._replace(children=level(group.children, group.label)))
        return named

    return level(groups, "")


def _topics(groups: Sequence[Group], texts: Sequence[Sequence[str]]) -> list[Topic]:
    """Parents come first. A group's points are in order of typicality."""
    topics: list[Topic] = []

    def typical(group: Group) -> Iterator[str]:
        # The very first are often near copies, so the texts are spread over the more typical half.
        for point in group.points[:: max(len(group.points) // (2 * TYPICAL_TEXTS), 1)][:TYPICAL_TEXTS]:
            yield as_one_text(texts[point])[:TEXT_CHARS]

    def add(siblings: Sequence[Group], parent: int | None) -> None:
        for group in siblings:
            topics.append(Topic([group.label, *group.terms], list(typical(group)), parent))
            add(group.children, len(topics) - 1)

    add(groups, None)
    return topics


def _ask(namer: Namer, topics: list[Topic]) -> Sequence[object]:
    try:
        labels = list(namer(topics)) if topics else []
        if len(labels) != len(topics):
            raise ValueError(f"It gave {len(labels)} labels for {len(topics)} clusters.")
        return labels
    except Exception as error:  # the clusters may have taken minutes, and are good without it
        logging.getLogger("qclust").warning("The namer failed, so the labels are the documents' phrases. %r", error)
        return [None] * len(topics)


def _plain(answer: object) -> str | None:
    label = " ".join(answer.split()) if isinstance(answer, str) else ""
    is_plain = any(map(str.isalnum, label)) and len(label) <= MAX_LABEL_CHARS and not _NOT_PLAIN.search(label)
    return label if is_plain else None

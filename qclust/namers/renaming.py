"""Asking a namer for a tree's labels. A document may have dictated the answer, so each label is checked."""

import logging
from collections.abc import Callable, Mapping, Sequence

import regex

from qclust.errors import InputError
from qclust.hierarchy.extraction import Group
from qclust.namers.briefing import Topic, typical_texts
from qclust.options import Options
from qclust.tree import walk

MAX_LABEL_CHARS = 60

# Invisible characters, markup and addresses. The two joiners are part of Persian and Indic spelling.
_NOT_PLAIN = regex.compile(r"(?![\u200c\u200d])\p{C}|[<>`{}\[\]]|://|www\.")
_log = logging.getLogger("qclust")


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
    nodes = list(walk(groups))

    def is_allowed(place: int, label: str) -> bool:
        return not (nodes[place].folder or options.blocks(label))

    labels = iter(usable_labels(_topics(groups, texts), namer, is_allowed))

    def named(group: Group) -> Group:
        group = relabel(group, label) if (label := next(labels)) else group
        return group._replace(children=[named(child) for child in group.children])

    return [named(group) for group in groups]


def usable_labels(topics: list[Topic], namer: Namer, is_allowed: Callable[[int, str], bool]) -> list[str | None]:
    """The namer's label for each topic, or None where it is no plain text, or would repeat a relative's."""
    answers = _ask(namer, topics)
    labels = [label if (label := _plain(each)) and is_allowed(at, label) else None for at, each in enumerate(answers)]
    while clashing := _clashing(topics, labels):  # a phrase that comes back may clash in its turn
        labels = [None if place in clashing else label for place, label in enumerate(labels)]
    if any(answers) and not any(labels):
        _log.warning("None of the namer's labels could be used, so the phrases stay. Ask it for short, plain names.")
    return labels


def _clashing(topics: list[Topic], labels: list[str | None]) -> set[int]:
    """The places of the new labels that equal a sibling's, a parent's or a child's. Phrases and earlier labels win."""
    taken, clashing = set[tuple[int | None, str]](), set()
    for place in sorted(range(len(topics)), key=lambda place: labels[place] is not None):
        name = (labels[place] or topics[place].phrases[0]).casefold()
        marks = {(topics[place].parent, name), (place, name)}
        if labels[place] and marks & taken:
            clashing.add(place)
        else:
            taken |= marks
    return clashing


def _topics(groups: Sequence[Group], texts: Sequence[Sequence[str]]) -> list[Topic]:
    """Parents come first. A group's points are in order of typicality."""
    topics: list[Topic] = []

    def add(siblings: Sequence[Group], parent: int | None) -> None:
        for group in siblings:
            topics.append(
                Topic([group.label, *group.terms], typical_texts([texts[point] for point in group.points]), parent)
            )
            add(group.children, len(topics) - 1)

    add(groups, None)
    return topics


def _ask(namer: Namer, topics: list[Topic]) -> Sequence[object]:
    try:
        answers = namer(topics) if topics else []
        if isinstance(answers, Mapping) or len(labels := list(answers)) != len(topics):
            raise ValueError(f"It must give a list of {len(topics)} labels, one for each cluster.")
        return labels
    except Exception as error:  # the clusters may have taken minutes, and are good without it
        _log.warning("The namer failed, so the labels are the documents' phrases. %r", error)
        return [None] * len(topics)


def _plain(answer: object) -> str | None:
    label = " ".join(answer.split()) if isinstance(answer, str) else ""
    is_plain = any(map(str.isalnum, label)) and len(label) <= MAX_LABEL_CHARS and not _NOT_PLAIN.search(label)
    return label if is_plain else None

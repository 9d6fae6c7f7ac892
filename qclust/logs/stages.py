"""The stages of the pipeline for logs, and the flat tree that they give: one cluster for each event."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest

from qclust.documents import Document
from qclust.errors import InputError
from qclust.logs.entries import Entry, read_entries
from qclust.logs.forms import group_by_form
from qclust.logs.headers import read_header
from qclust.logs.merging import group_by_event
from qclust.logs.templates import PART_BREAK, SLOT, Template, templates_of
from qclust.options import Options
from qclust.progress import track
from qclust.tree import Cluster, Tree

SLOT_VALUES = 5  # the commonest, of each slot


def cluster_logs(docs: Sequence[Document], options: Options) -> Tree:
    for name in ("vector_field", "label_field"):
        if getattr(options, name):
            raise InputError(f"Option [{name}] has no use with templates. Remove it, or choose another [metric].")
    entries, fields = read_entries(docs, list(options.boosts()), options.max_chars)
    shapes = group_by_form(entries)
    events = group_by_event(shapes)
    templates = [
        template
        for event in track(sorted(events), "Making templates")
        for template in templates_of(event.words, {form: shapes[form] for form in events[event]}, entries)
    ]
    clusters = sorted(_clusters(templates, entries), key=lambda each: (-len(each.members), each.label))
    fewest = options.min_cluster_size or 1
    clusters = [each for each in clusters if len(each.members) >= fewest and not options.blocks(each.label)]
    clusters = clusters[: options.max_clusters]
    other = set(range(len(docs))).difference(*(each.members for each in clusters))
    return Tree(clusters=clusters, other=sorted(other), fields=fields)


def _clusters(templates: list[Template], entries: Sequence[Entry]) -> Iterator[Cluster]:
    # Loggers may differ in a digit. Reading the least line keeps the order of the documents from choosing among them.
    terms = [_level_and_logger(*min(map(entries.__getitem__, template.rows))) for template in templates]
    labels = _labels([template.text() for template in templates], terms)
    for (_, slots, rows), label, own in zip(templates, labels, terms, strict=True):
        yield Cluster(label=label, terms=own, members=rows, likeness=[1.0] * len(rows), slots=[*map(_commonest, slots)])


def _level_and_logger(level: str, line: str) -> list[str]:
    header = read_header(line)
    return [term for term in (level or header.level, header.logger) if term]


def _labels(texts: list[str], terms: list[list[str]]) -> Iterator[str]:
    """Templates that have the same text are told apart by their level or logger, or else by a number."""
    sharing = Counter(texts)
    sharing_term = Counter((text, term) for text, own in zip(texts, terms, strict=True) for term in own)
    uses = Counter[str]()
    for text, own in zip(texts, terms, strict=True):
        telling = [term for term in own if sharing_term[text, term] < sharing[text] or text == SLOT]
        label = PART_BREAK.join([text, *telling])
        uses[label] += 1
        while uses[label] > 1:
            label += f" ({uses[label]})"
            uses[label] += 1
        yield label


def _commonest(values: list[str]) -> dict[str, int]:
    counts = Counter(values)
    return dict(nsmallest(SLOT_VALUES, counts.items(), key=lambda item: (-item[1], item[0])))

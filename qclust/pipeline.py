"""From documents to a tree, one stage at a time."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qclust.documents import Document, as_documents, require_fields
from qclust.encoders.loading import Model
from qclust.encoders.sources import Source, embedding_source
from qclust.hierarchy.extraction import Group
from qclust.hierarchy.rows import as_tree
from qclust.labels.naming import Labeller, Shown
from qclust.logs.stages import cluster_logs
from qclust.namers.renaming import Namer, check_namer, renamed
from qclust.options import Options
from qclust.profiles.classifier import Guesses, Trust
from qclust.profiles.merging import fit_rule, under_folders
from qclust.profiles.naming import Examples
from qclust.profiles.profile import Profile, consult
from qclust.records.decisions import Decision
from qclust.records.stages import cluster_records, warm_up_records
from qclust.text.analysis import analyse
from qclust.topics.bursts import scan
from qclust.topics.cut import top_level, topic_rule, with_subtopics
from qclust.topics.features import vectorise
from qclust.topics.linking import link
from qclust.topics.membership import by_typicality
from qclust.topics.reading import label_texts, read_corpus
from qclust.tree import Tree


def cluster(
    docs: Iterable[str | Document | None],
    *,
    profile: Profile | None = None,
    filed: Iterable[str | None] | None = None,
    model: Model | None = None,
    vectors: ArrayLike | None = None,
    namer: Namer | None = None,
    decisions: Iterable[Decision] | None = None,
    **given: Any,
) -> Tree:
    """Group documents into a labelled tree. `Options` lists the options.

    `model` is a sentence encoder, such as "english", and `vectors` one embedding for each document. A `namer` is called
    once, with every cluster's phrases and typical texts, and returns their labels.
    With a `profile`, the tree follows its folders. `filed[i]` may say in which folder the user filed document i.
    `decisions` are pairs of records, each with whether the two are one entity, for `qgram` to obey.
    The same documents give the same tree in any order. Raises `InputError` for options or documents that can't be used.
    """
    options, documents = Options.parse(given), as_documents(docs)
    require_fields(documents, options.named_fields())
    check_namer(namer, options)
    source = embedding_source(documents, options, model, vectors)
    options, guesses = consult(profile, documents, filed, options)
    if decisions is not None or options.metric not in ("cosine", "template"):
        return cluster_records(documents, options, decisions)
    if options.metric == "template":
        return cluster_logs(documents, options)
    return _topics(documents, options, source, guesses, namer)


def cluster_against(
    docs: Sequence[Document],
    foreground: int,
    *,
    profile: Profile | None = None,
    filed: Iterable[str | None] | None = None,
    model: Model | None = None,
    **given: Any,
) -> Tree:
    """The topics of a foreground, which is the first documents, and of a background together.

    A burst in the foreground is a cluster of its own however small it is, so two top-level labels may be the same.
    """
    options = Options.parse(given)
    source = embedding_source(docs, options, model, None)
    options, guesses = consult(profile, docs, filed, options)
    return _topics(docs, options, source, guesses, None, foreground)


def warm_up() -> None:
    """Load the word tables and the compiled loops, compiling them if need be, so that no later call waits for that."""
    names = "bass carp eel perch pike salmon trout tuna".split()  # noqa: SIM905
    texts = [f"The {a} and the {b} swim past the {c}." for a, b, c in product(names, repeat=3)]
    cluster(texts, query="swim")
    cluster(texts[:9], clusters=2)
    warm_up_records()


def _topics(
    docs: Sequence[Document],
    options: Options,
    source: Source,
    guesses: Guesses | None,
    namer: Namer | None,
    foreground: int = 0,
) -> Tree:
    corpus = read_corpus(docs, options, source, guesses.keys() if guesses else None)
    copies = corpus.points.copies
    examples = Examples(guesses.take(corpus.points.first_rows()), copies, options) if guesses else None
    text = analyse(corpus.texts, options)
    features = vectorise(text, options, corpus.embeddings, examples.prior if examples else None)
    linked = link(features, options, whole=foreground > 0)
    if examples and examples.trust is Trust.DECIDES:  # only what fits no folder is left to cluster
        linked = linked._replace(root=linked.root.select(examples.unplaced(linked.root.points)))
    bursts: list[np.ndarray] = []
    if foreground:
        bursts, rest = scan(linked.root, corpus.points.first_rows() < foreground)
        linked = linked._replace(root=rest)
    rule = fit_rule(topic_rule(options), examples, linked.root) if examples else topic_rule(options)
    groups = with_subtopics(top_level(linked, features, copies, options), linked, features, copies, rule, options)
    if examples:
        groups = under_folders(groups, examples, linked.root, rule)
    wording = features
    if options.label_field:
        text = analyse(label_texts(docs, corpus.points, options.label_field, options.max_chars), options)
        wording = vectorise(text, Options(), None, None)
    labeller = Labeller(text, wording, copies, rule, options, _shown(options, source))
    groups = labeller.label(groups, beside=bursts)
    if bursts:
        groups += Labeller(text, wording, copies, rule, options, Shown.ALL).label(list(map(Group, bursts)))
    groups = by_typicality(groups, features)
    if namer:
        groups = renamed(groups, namer, corpus.texts, labeller.relabel, options)
    return as_tree(groups, corpus.points, corpus.fields)


def _shown(options: Options, source: Source) -> Shown:
    if options.cuts_top_level() or options.label_field or isinstance(source, np.ndarray):
        return Shown.ALL  # the caller has said how topics are cut, named or compared
    return Shown.NAMED if source is None else Shown.LARGE

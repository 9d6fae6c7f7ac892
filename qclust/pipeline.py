"""From documents to a tree, one stage at a time."""

from collections.abc import Iterable
from itertools import product
from typing import Any

from qclust.documents import Document, as_documents, require_fields
from qclust.hierarchy.extraction import extract
from qclust.hierarchy.rows import as_tree
from qclust.labels.naming import Labeller
from qclust.options import Options
from qclust.profiles.classifier import Guesses
from qclust.profiles.merging import fit_rule, under_folders
from qclust.profiles.naming import Examples
from qclust.profiles.profile import Profile, consult
from qclust.records.stages import cluster_records
from qclust.text.analysis import analyse
from qclust.topics.cut import top_level, topic_rule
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
    decisions: Iterable[Any] | None = None,
    **given: Any,
) -> Tree:
    """Group documents into a labelled tree. `Options` lists the options.

    With a `profile`, the tree follows its folders. `filed[i]` may say in which folder the user filed document i.
    The same documents give the same tree in any order. Raises `InputError` for options or documents that can't be used.
    """
    options, documents = Options.parse(given), as_documents(docs)
    require_fields(documents, options.named_fields())
    options, guesses = consult(profile, documents, filed, options)
    if options.metric == "cosine":
        return _topics(documents, options, guesses)
    return cluster_records(documents, options, decisions)


def warm_up() -> None:
    """Load the word tables and the compiled loops, compiling them if need be, so that no later call waits for that."""
    names = "bass carp eel perch pike salmon trout tuna".split()  # noqa: SIM905
    cluster([f"The {a} and the {b} swim past the {c}." for a, b, c in product(names, repeat=3)], query="swim")


def _topics(docs: list[Document], options: Options, guesses: Guesses | None) -> Tree:
    corpus = read_corpus(docs, options, guesses.keys() if guesses else None)
    copies = corpus.points.copies
    examples = Examples(guesses.take(corpus.points.first_rows()), copies, options) if guesses else None
    text = analyse(corpus.texts, options)
    features = vectorise(text, options, corpus.stored, examples.prior if examples else None)
    linked = link(features, options)
    rule = fit_rule(topic_rule(options), examples, linked.root) if examples else topic_rule(options)
    groups = extract(top_level(linked, features, copies, options), copies, rule)
    if examples:
        groups = under_folders(groups, examples, linked.root, rule)
    wording = features
    if options.label_field:
        text = analyse(label_texts(docs, corpus.points, options.label_field, options.max_chars), options)
        wording = vectorise(text, Options(), None, None)
    groups = Labeller(text, wording, copies, rule, options).label(groups)
    return as_tree(by_typicality(groups, features), corpus.points, corpus.fields)

"""The query that stands for each top-level cluster."""

import numpy as np

from qclust import InputError, Options, Tree
from qclust_index.engine import Json
from qclust_index.queries.dsl import MIN_CLAUSES
from qclust_index.queries.records import record_rules
from qclust_index.queries.targets import read_targets
from qclust_index.queries.templates import template_rules
from qclust_index.queries.topics import topic_rules
from qclust_index.queries.vocabulary import Rule, Vocabulary

MIN_RECALL = 0.25  # queries that find a smaller share of their own members say nothing about the other matches


def rules_for(
    tree: Tree, docs: list[Json], named: dict[str, str], types: dict[str, Json], options: Options, budget: int
) -> dict[int, Rule]:
    """A rule for each of the largest top-level clusters that can have one, by its place in the tree."""
    if options.metric == "template":
        return template_rules(tree, docs, named, types)
    clusters = [np.array(cluster.members) for cluster in tree.clusters[: budget // MIN_CLAUSES]]
    if not clusters:
        return {}
    vocabulary = Vocabulary.of(read_targets(docs, tree.fields, named, types))
    rules = (topic_rules if options.metric == "cosine" else record_rules)(vocabulary, clusters, options, budget)
    found = sum(rule.matched[clusters[place]].sum() for place, rule in rules.items())
    if found >= MIN_RECALL * sum(map(len, clusters)):
        return rules
    if options.metric == "cosine" and not any(target.analyzed for target in vocabulary.values):
        fix = 'Keyword fields have no words to search: map one as text, or give log lines "metric": "template".'
    else:
        fix = "Name text fields in [fields], raise [sample_size], or use scope [sample]."
    raise InputError(f"Scope [all] needs words that a cluster's members share, and these share too few. {fix}")

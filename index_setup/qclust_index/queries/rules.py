"""`"scope": "all"`: turning clusters of a sample into queries, with which the engine carries them to every match.

targets (the indexed fields) → vocabulary (their words) → topics and weights, or records → each cluster's Rule
"""

import re
from typing import Any

import msgspec
import numpy as np

from qclust import InputError, Options, Tree
from qclust_index.queries.records import record_rules
from qclust_index.queries.targets import read_targets
from qclust_index.queries.topics import topic_rules
from qclust_index.queries.vocabulary import Rule, Vocabulary
from qclust_plugin.search.request.queries import Json
from qclust_plugin.search.sampling.fields import Fields

__all__ = ["Rule", "clause_budget", "rules_for"]

ENGINE_CLAUSES = 1_024  # in one query, unless an operator has allowed more
OTHERS_SHARE = 0.52  # of those that the search leaves. All the buckets' filters together, rivals included, still fit.
MIN_CLAUSES = 4  # for one cluster
MIN_RECALL = 0.25  # queries that find fewer of their own members say nothing about the other matches


def clause_budget(search: Any) -> int:
    """The clauses for all clusters' words, which `other` holds. A bucket's filter in the search leaves fewer."""
    spent = len(re.findall(rb'"(?:match|match_phrase|term|wildcard)":', msgspec.json.encode(search)))
    return max(int(OTHERS_SHARE * (ENGINE_CLAUSES - spent)), 10 * MIN_CLAUSES)


def rules_for(
    tree: Tree, docs: list[Json], fields: Fields, types: dict[str, Json], options: Options, budget: int
) -> dict[int, Rule]:
    """A rule for each of the largest top-level clusters that can have one, by its place in the tree."""
    clusters = [np.array(cluster.members) for cluster in tree.clusters[: budget // MIN_CLAUSES]]
    if not clusters:
        return {}
    vocabulary = Vocabulary.of(read_targets(docs, tree.fields, fields, types))
    rules = (topic_rules if options.metric == "cosine" else record_rules)(vocabulary, clusters, options, budget)
    found = sum(rule.matched[clusters[place]].sum() for place, rule in rules.items())
    if found >= MIN_RECALL * sum(map(len, clusters)):
        return rules
    if options.metric == "cosine" and not any(target.analyzed for target in vocabulary.values):
        fix = 'Keyword fields have no words to search: map one as text, or give log lines "metric": "qgram".'
    else:
        fix = "Name text fields in [fields], raise [sample_size], or use scope [sample]."
    raise InputError(f"Scope [all] needs words that a cluster's members share, and these share too few. {fix}")

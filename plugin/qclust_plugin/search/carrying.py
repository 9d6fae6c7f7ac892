"""`"scope": "all"`: a query for each top-level cluster of a sample. Only a clustering process imports this."""

from typing import NamedTuple

from msgspec.structs import replace

from qclust import Cluster, InputError, Profile, Tree
from qclust_index.engine import Json
from qclust_index.filing.splice import ROOT
from qclust_index.queries.dsl import MIN_CLAUSES
from qclust_index.queries.folders import filed_field, word_queries
from qclust_index.queries.rules import rules_for
from qclust_plugin.search.selection import Selector
from qclust_plugin.search.task import Task

MISFITS = 0.05  # the share of a group of records that its query may miss or add, in the sample
FOLDER_CLAUSES = 300  # for a kept profile's words, whatever the search, unless that leaves too few for new topics


class Carried(NamedTuple):
    cluster: Cluster
    filter: Json
    claim: Json  # a shorter query, which also matches what `filter` leaves to other clusters; `other` negates these
    rows: list[int]  # of the sample, that the filter should match
    familiar: Json | None = None  # for a template, the lines that would teach it nothing new
    is_loose: bool = False  # whether a template has so few words that another event may match it too
    by_id: bool = False  # whether the filter names the sampled members, and so misses any others


def carried(tree: Tree, docs: list[Json], task: Task, selector: Selector) -> list[Carried]:
    """A group of records is selected by its ids, unless a query selects just its members in the sample."""
    is_records = task.options.metric not in ("cosine", "template")
    rules = rules_for(tree, docs, task.fields.by_path(), task.types, task.options, task.clauses)
    found = []
    for place, cluster in enumerate(tree.clusters):
        rule = rules.get(place)
        rows = rule.matched.nonzero()[0].tolist() if rule else []
        if is_records and len({*rows} ^ {*cluster.members}) > MISFITS * len(cluster.members):
            ids = selector.select(cluster.members).filter
            found.append(Carried(cluster, ids, ids, cluster.members, by_id=True))
        elif rule:
            found.append(Carried(cluster, rule.filter, rule.claim, rows, rule.familiar, rule.is_loose))
    return found


def carried_folders(
    tree: Tree, docs: list[Json], task: Task, selector: Selector, profile: Profile
) -> tuple[list[Carried], bool]:
    """A kept profile's top-level folders and then the new topics, and whether the folders' counts are exact."""
    shown = {cluster.folder: cluster for cluster in tree.clusters if cluster.folder}
    tops = [label if label in shown else None for label in tree.labels]
    folders = [top for top in profile.folders if "/" not in top]
    field, is_exact = filed_field(f"{ROOT}.{task.options.profile}", folders, docs, tops, task.types)
    if field:
        queries: dict[str, Json] = {top: {"term": {field.name: top}} for top in folders}
        claims, spent = dict.fromkeys(queries, in_any := {"terms": {field.name: folders}}), 1
    else:
        spent = FOLDER_CLAUSES if task.clauses > 1.5 * FOLDER_CLAUSES else task.clauses // 2
        claims = queries = word_queries(profile, task.types, spent)
    found = []
    for folder, query in queries.items():
        cluster = shown.get(folder) or Cluster(label=folder, label_coverage=0, terms=[], members=[], likeness=[])
        found.append(Carried(replace(cluster, folder=folder), query, claims[folder], cluster.members))

    names = {folder.casefold() for folder in queries}
    new = [cluster for cluster in tree.clusters if not cluster.folder and cluster.label.casefold() not in names]
    left = task._replace(clauses=max((task.clauses - spent) // (1 if field else 2), MIN_CLAUSES))
    try:
        topics = carried(replace(tree, clusters=new), docs, left, selector)
    except InputError:  # the new topics have no words of their own, which needn't cost the folders their counts
        topics = []
    if field:
        topics = [each._replace(filter={"bool": {"must": each.filter, "must_not": in_any}}) for each in topics]
    return found + topics, is_exact

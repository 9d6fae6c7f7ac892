"""The queries for a kept profile's top-level folders, which don't depend on the sample."""

from collections import defaultdict
from weakref import WeakKeyDictionary

import numpy as np

from qclust import Cluster, Options, Profile, Tree
from qclust.documents import paths_in, values_at
from qclust.profiles.folders import ancestry
from qclust_index.engine import Json, encoded
from qclust_index.fields import KEYWORD_TYPES
from qclust_index.queries.rules import rules_for
from qclust_index.queries.targets import Target, target_of

AGREEMENT = 0.9  # of a sample with the profile; an index that is a little out of date still beats any words
MOST_REMEMBERED = 8  # sets of queries for one profile, one for each mapping that it has met

_fitted: WeakKeyDictionary[Profile, dict[bytes, dict[str, Json]]] = WeakKeyDictionary()


def filed_field(
    name: str, folders: list[str], docs: list[Json], tops: list[str | None], types: dict[str, Json]
) -> tuple[Target | None, bool]:
    """The keyword that filing has written, if the index has been filed by this profile; and whether all of it has.

    `tops` has the top-level folder that the profile gives each sampled document.
    """
    written = [next(iter(values_at(doc, name)), None) for doc in docs]
    agree = [own == top for own, top in zip(written, tops, strict=True) if own or top]
    is_renamed = not all(own in folders for own in written if own)  # the field would then miss a whole folder
    is_current = not is_renamed and (not agree or np.mean(agree) >= AGREEMENT)
    field = target_of(name, types, KEYWORD_TYPES) if is_current else None
    return field, bool(field) and all(agree)


def word_queries(profile: Profile, types: dict[str, Json], budget: int) -> dict[str, Json]:
    """Weighted words for each folder, fitted to the profile's own documents."""
    fitted, key = _fitted.setdefault(profile, {}), encoded([types, budget])
    if key not in fitted:
        if len(fitted) == MOST_REMEMBERED:
            fitted.clear()
        docs, folders = profile.documents()
        rows = defaultdict(list)
        for row, folder in enumerate(folders):
            if folder:
                rows[ancestry(folder)[0]].append(row)
        clusters = [Cluster(label=top, terms=[], members=own, likeness=[]) for top, own in sorted(rows.items())]
        clusters.sort(key=lambda cluster: -len(cluster.members))
        tree = Tree(clusters=clusters, other=[], fields=paths_in(docs))
        rules = rules_for(tree, docs, {}, types, Options(), budget)
        fitted[key] = {clusters[place].label: rule.filter for place, rule in rules.items()}
    return fitted[key]

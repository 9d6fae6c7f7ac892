"""The one pipeline: documents → features → distances → dendrogram → extracted tree → known folders → labels."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from msgspec.structs import replace

from qclust.documents import Document, as_documents, require_fields
from qclust.hierarchy.extraction import extract
from qclust.hierarchy.hints import Hints
from qclust.hierarchy.space import Space
from qclust.options import Options
from qclust.tree import Cluster, Tree

if TYPE_CHECKING:
    from qclust.profiles import Profile


def cluster(
    docs: Iterable[str | Document | None],
    *,
    profile: "Profile | None" = None,
    filed: Iterable[str | None] | None = None,
    **given: Any,
) -> Tree:
    """Group documents into a labelled tree. `Options` lists the options.

    With a `profile`, the tree follows its folders. `filed[i]` may say in which folder the user filed document i.
    The same documents give the same tree in any order. Raises `InputError` for options or documents that can't be used.
    """
    options, documents, hints = Options.parse(given), as_documents(docs), None
    if profile is not None or filed is not None:
        from qclust.profiles import consult, extract_with_folders

        options, hints = consult(profile, documents, filed, options)
    space = measure(documents, options, hints)
    root = space.dendrogram()
    groups = extract_with_folders(space, root, hints, options) if hints else extract(space, root, options)
    return _with_rows(space.describe(groups), space)


def measure(documents: list[Document], options: Options, hints: Hints | None = None) -> Space:
    """The documents as the chosen metric sees them."""
    require_fields(documents, filter(None, [*options.boosts(), options.vector_field, options.label_field]))
    # Each kind of metric has libraries of its own to load, which the other shouldn't wait for.
    if options.metric == "cosine":
        from qclust.topics.space import TopicSpace

        return TopicSpace(documents, options, hints)
    from qclust.records.space import RecordSpace

    return RecordSpace(documents, options)


def _with_rows(clusters: list[Cluster], space: Space) -> Tree:
    """Put each point's documents in its place."""
    rows: list[list[int]] = [[] for _ in range(len(space.copies) + 1)]  # the last is for point -1
    for row, point in enumerate(space.point_of.tolist()):
        rows[point].append(row)

    def expand(siblings: list[Cluster]) -> list[Cluster]:
        expanded = (
            replace(
                found,
                members=[row for point in found.members for row in rows[point]],
                likeness=[like for point, like in zip(found.members, found.likeness, strict=True) for _ in rows[point]],
                children=expand(found.children),
            )
            for found in siblings
        )
        return sorted(expanded, key=lambda found: (-len(found.members), found.label))

    clusters = expand(clusters)
    placed = np.zeros(len(space.point_of), bool)
    placed[[row for found in clusters for row in found.members]] = True
    return Tree(clusters=clusters, other=np.flatnonzero(~placed).tolist(), fields=space.fields)

"""What it costs to find every relevant row in a tree (Chakrabarti, Chaudhuri and Hwang, 2004; Daniels, section 5.1)."""

from collections.abc import Iterable, Mapping, Sequence

from qclust.documents import Document, as_documents
from qclust.fields import text_at
from qclust.records.folding import fold
from qclust.tree import Cluster, Tree

LABEL_COST = 0.25  # K: of reading a label, where reading a row costs 1


def browsing_cost(
    tree: Tree, log: Iterable[Mapping[str, str]], attribute: str | None = None, label_cost: float = LABEL_COST
) -> float:
    """Cost(C) = Pw·|C| + (1 − Pw)·(K·n + Σ P(Cᵢ)·Cost(Cᵢ)) at the root, in rows read.

    A logged query gives the words sought in each attribute, and `attribute` is the one that the labels come from
    (None: the whole record). Pw is the share of queries with no condition on it, and P(Cᵢ) the share of the others
    whose words are all in the label. Both take Laplace's prior, so an empty log gives ½.
    The rows beside a node's children have no label to skip them by, and are all read.
    """
    asked = [set(fold(query.get(attribute, "") if attribute else " ".join(query.values()))) for query in log]
    conditions = list(filter(None, asked))
    reads_rows = (len(asked) - len(conditions) + 1) / (len(asked) + 2)

    def explored(cluster: Cluster) -> float:
        words = set(fold(cluster.label))
        return (sum(condition <= words for condition in conditions) + 1) / (len(conditions) + 2)

    def cost(size: int, children: list[Cluster]) -> float:
        loose = size - sum(len(child.members) for child in children)
        below = sum(explored(child) * cost(len(child.members), child.children) for child in children)
        return reads_rows * size + (1 - reads_rows) * (label_cost * len(children) + below + loose) if children else size

    return cost(len(tree.other) + sum(len(cluster.members) for cluster in tree.clusters), tree.clusters)


def categorize(docs: Sequence[str | Document | None], attribute: str) -> Tree:
    """The baseline of one category for each exact value of an attribute."""
    rows: dict[str, list[int]] = {}
    for row, doc in enumerate(as_documents(docs)):
        rows.setdefault(text_at(doc, attribute), []).append(row)
    other = rows.pop("", [])
    values = sorted(rows, key=lambda value: (-len(rows[value]), value))
    clusters = [Cluster(label=v, terms=[], members=rows[v], likeness=[1.0] * len(rows[v])) for v in values]
    return Tree(clusters=clusters, other=other, fields=[attribute])


def flat_list(docs: Sequence[str | Document | None]) -> Tree:
    """The baseline of no processing, which costs one for each row."""
    return Tree(clusters=[], other=list(range(len(docs))), fields=[])

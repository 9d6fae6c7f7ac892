"""Tables 1, 3 and 4 of Bade, Hermkes and Nürnberger (2007), on the newsgroups in place of their web pages.

python -m bench.paper_tables SHARED_FOLDER

As in the paper, the filed and unfiled documents are clustered together, only the filed ones name clusters, and the
unfiled ones are scored. DG is the dendrogram, CE cluster extraction, SM and DM the simple and deep merge.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean
from typing import Any

import numpy as np

import qclust
from bench.data import read, tool
from bench.folders import best_cluster_f
from qclust.hierarchy.extraction import Group, Rule, extract, sigma_cut
from qclust.profiles.folders import ancestry, with_ancestors
from qclust.profiles.merging import deep_merge
from qclust.profiles.naming import Examples, granularities
from qclust.text.analysis import analyse
from qclust.topics.features import vectorise
from qclust.topics.linking import link
from qclust.topics.reading import read_corpus
from qclust.tree import walk

UNKNOWN = {
    "(1) none": [],
    "(2) hockey": ["sport/hockey"],
    "(3) science": ["science"],
    "(4) science, sport": ["science", "sport"],
}
GRANULARITIES = [1.5, 1.0, 0.5, 0.1, 0.03, 0.01]
LABELLING_P = 0.03
MIN_SIZE = 10  # the paper's
OPTIONS = qclust.Options(max_clusters=1_000)  # asking for many clusters links every document


def simple_merge(siblings: Sequence[Group], above: str | None = None) -> list[Group]:
    """The paper's own: a new parent for siblings of one name. The library also gathers each folder in one place."""
    by_name = defaultdict(list)
    for group in siblings:
        by_name[group.folder].append(group._replace(children=simple_merge(group.children, group.folder)))
    merged = by_name.pop(above, [])
    for folder, alike in by_name.items():
        merged.append(alike[0] if len(alike) == 1 else Group(np.concatenate([g.points for g in alike]), alike, folder))
    return merged


class Experiment:
    def __init__(self, task: Any, truth: list[str]) -> None:
        profile = qclust.Profile.learn(task.docs, task.filed)
        guesses = profile.guess(task.docs)
        corpus = read_corpus(task.docs, OPTIONS, None, guesses.keys())
        rows, self.copies = corpus.points.first_rows(), corpus.points.copies
        guesses = guesses.take(rows)
        self.root = link(vectorise(analyse(corpus.texts, OPTIONS), OPTIONS, None, guesses.prior), OPTIONS).root
        homes = [home if filed else None for home, filed in zip(guesses.homes, guesses.filed, strict=True)]
        self.examples = Examples(guesses._replace(homes=homes, votes=guesses.filed * 1.0), self.copies, OPTIONS)
        self.unfiled, self.known, self.classes = ~guesses.filed, profile.folders, with_ancestors(truth)
        self.truth = ["" if homes[point] else truth[row] for point, row in enumerate(rows)]

    def trees(self, p: float) -> list[list[Group]]:
        """CE, SM and DM."""
        rule = Rule(max_depth=1_000, max_clusters=None, min_size=MIN_SIZE, granularity=p)
        named = self.examples.named(extract(sigma_cut(self.root, p), self.copies, rule))
        return [named, simple_merge(named), simple_merge(deep_merge(named, self.root))]

    def score(self, clusters: Iterable[np.ndarray], classes: Iterable[str]) -> float:
        return best_cluster_f((points[self.unfiled[points]].tolist() for points in clusters), self.truth, classes)

    def dendrogram_f(self) -> float:
        return self.score((self.root.points[a:b] for a, b in zip(*self.root.spans(), strict=True)), self.classes)

    def tree_f(self, tree: list[Group]) -> float:
        return self.score((group.points for group in walk(tree)), self.classes)

    def labelled_f(self, tree: list[Group]) -> float:
        """A known class is all that bears its name. An unknown one is its best cluster where the hierarchy allows."""
        scores = []
        for folder in self.classes:
            if folder in self.known:
                named = [group.points for group in walk(tree) if folder in ancestry(group.folder)]
                clusters = [np.unique(np.concatenate(named))] if named else []
            else:
                clusters = [group.points for group in walk(tree) if group.folder in [None, *ancestry(folder)]]
            scores.append(self.score(clusters, [folder]))
        return mean(scores)


def table(title: str, header: list[str], rows: dict[str, list[str]]) -> None:
    print(f"\n{title}\n\n| Unknown classes | {' | '.join(header)} |\n{'|---' * (len(header) + 1)}|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def main(shared: str) -> None:
    posts = read(shared, "folders/newsgroups")
    task = tool(shared, "folders").split(posts, 0)
    folder_of = {(post["title"], post["text"][:2_000]): "/".join(post["path"]) for post in posts}
    truth = [folder_of[doc["title"], doc["text"]] for doc in task.docs]
    extraction, estimates, labelling = {}, {}, {}
    for name, unknown in UNKNOWN.items():
        filed = [None if set(ancestry(folder)) & set(unknown) else folder for folder in task.filed]
        run = Experiment(task._replace(filed=filed), truth)
        by_p = [" / ".join(f"{run.tree_f(tree):.3f}" for tree in run.trees(p)) for p in GRANULARITIES]
        extraction[name] = [f"{run.dendrogram_f():.3f}", *by_p]
        steps = granularities(run.examples.nodes(run.root), run.root)
        estimates[name] = [f"{mean(steps):.3f}", f"{min(steps):.3f}"]
        merged = run.trees(LABELLING_P)[1:]
        labelling[name] = [f"{score(tree):.3f}" for score in (run.tree_f, run.labelled_f) for tree in merged]
    table("Table 1: best-cluster F, as CE / SM / DM", ["DG", *(f"p = {p}" for p in GRANULARITIES)], extraction)
    table("Table 3: estimates of p", ["Mean", "Smallest"], estimates)
    table(f"Table 4: F before and after labelling, at p = {LABELLING_P}", ["SM", "DM", "SM-l", "DM-l"], labelling)


if __name__ == "__main__":
    main(sys.argv[1])

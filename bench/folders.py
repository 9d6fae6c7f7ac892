"""How well a profile files new documents and shapes their tree.

python -m bench.folders SHARED_FOLDER [FIRST_SEED]
"""

import random
import sys
from collections.abc import Callable, Iterable
from functools import partial
from statistics import mean
from typing import Any

import qclust
from bench.data import read, tool
from qclust.profiles.folders import ancestry

SEEDS = 3


def best_cluster_f(clusters: Iterable[Iterable[int]], truth: list[str], folders: Iterable[str]) -> float:
    """The mean, over folders, of the F-measure of the cluster that suits each best."""
    found = [set(members) for members in clusters]
    wanted = [{row for row, true in enumerate(truth) if folder in ancestry(true)} for folder in folders]
    return mean(max((2 * len(rows & got) / (len(rows) + len(got)) for got in found), default=0) for rows in wanted)


def figures(test: Any, task: Any) -> list[float | None]:
    profile = qclust.Profile.learn(task.docs, task.filed)
    placed = profile.classify(task.later)
    trees = qclust.cluster(task.later), qclust.cluster(task.later, profile=profile)
    shown = {row: found.folder for found in trees[1].walk() if found.folder for row in found.members}
    answers = placed, [shown.get(row) for row in range(len(placed))]
    return [
        test.folder_f(task, test.svm(task)) if len(set(task.filed) - {None}) > 1 else None,
        test.folder_f(task, placed),
        *(test.kept_out(task, each) if set(task.truth) - set(task.filed) else None for each in answers),
        *(best_cluster_f((found.members for found in tree.walk()), task.truth, profile.folders) for tree in trees),
    ]


def thinned(task: Any, seed: int, folders: int | None, each: int, *, sample: bool) -> Any:
    """With `each` filings in only some of the folders, and perhaps with no unfiled documents."""
    names = sorted(set(task.filed) - {None})
    left = dict.fromkeys(random.Random(seed).sample(names, folders or len(names)), each)
    rows = []
    for doc, folder in zip(task.docs, task.filed, strict=True):
        if left.get(folder):
            left[folder] -= 1
            rows.append((doc, folder))
        elif sample:
            rows.append((doc, None))
    return task._replace(docs=[doc for doc, _ in rows], filed=[folder for _, folder in rows])


def cases(shared: str) -> dict[str, Callable[[int], Any]]:
    """For each case, what makes its task from a seed."""
    test = tool(shared, "folders")
    news, wikipedia = (partial(test.split, read(shared, f"folders/{name}")) for name in ("newsgroups", "wikipedia"))
    return {
        "Newsgroups": news,
        "The same, nothing filed under science": partial(news, unfiled="science"),
        "The same, no unfiled sample": lambda seed: thinned(news(seed), seed, None, 10, sample=False),
        "The same, 2 filings a folder": lambda seed: thinned(news(seed), seed, None, 2, sample=True),
        "One folder of 5": lambda seed: thinned(news(seed), seed, 1, 5, sample=True),
        "One folder of 5, no sample": lambda seed: thinned(news(seed), seed, 1, 5, sample=False),
        "Two folders of 2, no sample": lambda seed: thinned(news(seed), seed, 2, 2, sample=False),
        "Wikipedia": wikipedia,
        "The same, nothing filed under Chemistry": partial(wikipedia, unfiled="Science/Chemistry"),
    }


def main(shared: str, first_seed: str = "0") -> None:
    test = tool(shared, "folders")
    print("| Case | SVM's F | `classify`'s F | Kept out | Kept out in the tree | Tree's F, no profile | Tree's F |")
    print("|---" * 7 + "|")
    for name, make in cases(shared).items():
        runs = [figures(test, make(int(first_seed) + run)) for run in range(SEEDS)]
        means = ["" if None in column else f"{mean(column):.3f}" for column in zip(*runs, strict=True)]
        print(f"| {name} | {' | '.join(means)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

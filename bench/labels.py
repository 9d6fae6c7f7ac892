"""Fitting the labeller's weights to a reader's marks.

python -m bench.labels SHARED fit                  prints the weights, and how they do on sets left out of the fit
python -m bench.labels SHARED sheet SEED FOLDER    writes FOLDER/sheet.txt: clusters, each with several candidates
python -m bench.labels SHARED keep FOLDER          adds FOLDER/marks.txt to the marks

Whoever marks gets the sheet and nothing else. The marks in label_marks.jsonl are model-labelled. Each line names a
list, the rows of a cluster and of its parent as hexadecimal bit masks, and a mark for each candidate.
"""

import json
import random
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from sklearn.linear_model import LogisticRegression

from bench import hit_lists
from bench.data import read
from qclust import Options
from qclust.hierarchy.extraction import Group, extract
from qclust.labels.descriptiveness import count_terms
from qclust.labels.scoring import WEIGHTS, prepare, weigh
from qclust.labels.wording import spell
from qclust.text.analysis import analyse
from qclust.topics.cut import top_level, topic_rule
from qclust.topics.features import vectorise
from qclust.topics.linking import link
from qclust.topics.reading import read_corpus

MARKS = Path(__file__).with_name("label_marks.jsonl")
EACH, CANDIDATES, MEMBERS = 60, 5, 8  # clusters from each set, and what a sheet shows of each
ODDS = np.array(list(WEIGHTS.values()))
RUBRIC = """Each item is a facet beside a search: some of its hits, and candidates for its label.
Give each candidate, on its own merits, the first mark that applies.

  b  broken: it doesn't read as a name that a person would give, such as a verb alone or a fragment.
  m  mixed: the hits share no one subject beyond the search's own.
  f  false: they share one, but the label is untrue of most of them, or names a detail of a few.
  v  vague: it is true, but too general to say what they share.
  g  good: a careful person might have written it for these hits.

Write marks.txt with a line for each item: its number, and a letter for each candidate, such as "17 gfvbg".
"""


class HitList:
    """One list, taken through the pipeline up to its labels."""

    def __init__(self, query: hit_lists.Query) -> None:
        options = Options(query=query["query"])
        self.query, corpus = query, read_corpus(hit_lists.hits(query), options, None, None)
        self.points, self.text = corpus.points, analyse(corpus.texts, options)
        self.features, copies = vectorise(self.text, options, None, None), corpus.points.copies
        self.source = prepare(self.text, self.features, copies)
        parts = top_level(link(self.features, options), self.features, copies, options)
        self.root = Group(np.arange(len(copies)), extract(parts, copies, topic_rule(options)))

    def candidates(self, group: Group, parent: Group) -> dict[str, np.ndarray]:
        """The evidence on each, best first."""
        counts = (count_terms(each, self.features.sparse) for each in (group, parent))
        candidates, evidence = weigh(*counts, self.source, False)
        rows = structured_to_unstructured(evidence)
        return {spell(candidates[row], self.text): rows[row] for row in np.argsort(-rows @ ODDS)}

    def mask(self, group: Group) -> str:
        return f"{sum(1 << int(row) for row in np.isin(self.points.of_row, group.points).nonzero()[0]):x}"

    def group(self, mask: str) -> Group:
        rows = [row for row in range(len(self.points.of_row)) if int(mask, 16) >> row & 1]
        return Group(np.unique(self.points.of_row[rows])) if rows else self.root


@cache
def sets(shared: str) -> dict[str, dict[str, HitList]]:
    queries = {name: read(shared, f"topics/{name}") for name in hit_lists.MARKED}
    drawn = hit_lists.drawn(shared, hit_lists.TUNING_SEED)
    queries["posts"] = drawn["post searches"] + drawn["post titles"]
    queries["articles"] = drawn["article mixes"] + drawn["narrow collection"]
    return {name: {query["id"]: HitList(query) for query in each} for name, each in queries.items()}


def fit(shared: str) -> None:
    rows = [row for number, item in enumerate(_marks()) for row in _marked(shared, number, item)]
    names, clusters, evidence, marks = map(np.array, zip(*rows, strict=True))

    def weights(chosen: np.ndarray) -> np.ndarray:
        model = LogisticRegression(C=10, fit_intercept=False, max_iter=2_000)
        return model.fit(evidence[chosen], marks[chosen] == "g").coef_[0]

    print(f"{len(marks):,} marks on {len(set(clusters)):,} clusters")
    print({name: round(float(weight), 2) for name, weight in zip(WEIGHTS, weights(names != ""), strict=True)})
    print("\n| Set | Clusters with even odds | Good, fitted on all | Good, fitted on the others |\n|---|---|---|---|")
    for name in sorted(set(names)):
        shares = []
        for odds in (evidence @ weights(names != ""), evidence @ weights(names != name)):
            best = {clusters[row]: row for row in np.argsort(odds) if names[row] == name and odds[row] > 0}
            shares.append(f"{np.mean(marks[list(best.values())] == 'g'):.0%}")
        print(f"| {name} | {len(best)} | {' | '.join(shares)} |")


def sheet(shared: str, seed: str, folder: str) -> None:
    rng, items = random.Random(int(seed)), []
    for name, lists in sets(shared).items():
        groups = [
            (each, group, parent)
            for each in lists.values()
            for parent in [each.root, *each.root.children]
            for group in parent.children
            if len(group.points) > 3 and any(row @ ODDS > -1 for row in each.candidates(group, parent).values())
        ]
        items += [(name, *chosen) for chosen in rng.sample(groups, min(EACH, len(groups)))]
    rng.shuffle(items)
    key, lines = [], [RUBRIC]
    for number, (name, each, group, parent) in enumerate(items):
        labels = list(each.candidates(group, parent))[:CANDIDATES]
        rng.shuffle(labels)
        hits = [
            hit
            for hit, point in zip(hit_lists.hits(each.query), each.points.of_row, strict=True)
            if point in group.points
        ]
        lines += ["", f"{number}. search: {each.query['query'] or '(everything)'}; {len(hits)} hits"]
        for hit in rng.sample(hits, min(MEMBERS, len(hits))):
            lines.append("    " + " ".join(" | ".join(filter(None, hit.values())).split())[:170])
        lines.append("  candidates: " + "  ".join(f"({chr(97 + at)}) {label}" for at, label in enumerate(labels)))
        above = "0" if parent is each.root else each.mask(parent)
        key.append({"set": name, "list": each.query["id"], "rows": each.mask(group), "parent": above, "marks": labels})
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, "sheet.txt").write_text("\n".join(lines) + "\n")
    Path(folder, "key.json").write_text(json.dumps(key))


def keep(_: str, folder: str) -> None:
    key = json.loads(Path(folder, "key.json").read_text())
    with MARKS.open("a", encoding="utf-8") as file:
        for number, marks in map(str.split, Path(folder, "marks.txt").read_text().strip().splitlines()):
            item = key[int(number)] | {
                "marks": dict(zip(map(str.lower, key[int(number)]["marks"]), marks, strict=True))
            }
            print(json.dumps(item, ensure_ascii=False, separators=(",", ":")), file=file)


def _marks() -> list[dict[str, Any]]:
    return [json.loads(line) for line in MARKS.read_text("utf-8").splitlines()]


def _marked(shared: str, number: int, item: dict[str, Any]) -> Iterator[tuple]:
    """Those of a cluster's marked labels that are still its candidates."""
    each = sets(shared)[item["set"]][item["list"]]
    for label, evidence in each.candidates(each.group(item["rows"]), each.group(item["parent"])).items():
        if mark := item["marks"].get(label.lower()):
            yield item["set"], number, evidence, mark


if __name__ == "__main__":
    {"fit": fit, "sheet": sheet, "keep": keep}[sys.argv[2]](sys.argv[1], *sys.argv[3:])

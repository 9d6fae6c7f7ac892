"""Fitting the constants that no single example can justify, one at a time.

    python -m bench.constants SHARED [NAME...]

It prints how the score moves when a constant is made smaller or larger by a third. Move one where that gains, and
run again. Topics are scored by their mean `ari` and `tree_f`, and profiles by their mean F and share kept out.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from statistics import mean
from tempfile import TemporaryDirectory

STEP = 1 / 3

TOPICS = {
    "text.words": "SPECIFIC MEANINGFUL MEANINGFUL_IN_NAME",
    "text.vectors": "PAIR_WEIGHT HALF_WEIGHT_AT TYPICAL_FIELD BREVITY",
    "text.languages": "LIKELIEST_VOTE FOREIGN_VOTE DECISIVE COMMON",
    "topics.features": "EMBEDDING_SHARE FOREIGN_EMBEDDING_SHARE IDF_POWER SPECIFICITY_POWER "
    "EMBEDDING_BASELINE MEAN_KEPT BOILERPLATE_WEIGHT LONE_TERM",
    "text.grammar": "LONG_WORD SHORTEST_HEAD",
    "text.subjects": "ABOUT FEWEST_KINDS",
    "topics.linking": "NEIGHBOURS OWN_WEIGHT CHANCE",
    "topics.cut": "BASE PER_MERGE PER_MEAN PER_LENGTH NEAR_MISS GRANULARITY PER_SUBTOPIC",
    "labels.candidates": "SHORTLIST",
    "labels.scoring": "RARE MEMBERS_READ TRUE_OF WHOLE COMMON",
    "labels.naming": "ODDS_PER_SHARE LEAST_ODDS CHILD_ODDS",
    "topics.membership": "NEAR MAIN_SHARE",
}
ENCODED = {  # scored on the English sets, with the English model
    "text.vectors": "ENCODED_PER_BREVITY",
    "topics.features": "LEAST_ENCODED_SHARE ENCODED_BASELINE",
    "topics.cut": "ENCODED_BASE ENCODED_PER_MERGE ENCODED_PER_LENGTH",
}
PROFILES = {
    "profiles.features": "EMBEDDING_SHARE IDF_POWER LONE_TERM UNSEEN_DOCUMENTS",
    "profiles.classifier": "TEMPERATURE LIKELY",
    "profiles.learning": "FEW NEIGHBOURS NEAR_SHARE NEAR_STEPS FAR_STEPS FOLDER_TEMPERATURE INSIDE_TEMPERATURE "
    "SECOND_CHOICES NEIGHBOURHOOD_THRESHOLD DOCUMENT_THRESHOLD DOCUMENT_MARGIN OUTSIDE_SCORE OUTSIDE_MARGIN OVERFIT "
    "USUAL_COHESION LEAST_COHESION COHESION_MARGIN",
}


def topic_scores(shared: str, model: str | None) -> tuple[float, float]:
    from bench import hit_lists, topics
    from bench.data import tool

    sets = hit_lists.public(shared) | hit_lists.drawn(shared, hit_lists.TUNING_SEED)
    sets = {name: sets[name] for name in hit_lists.ENGLISH} if model else sets
    rows = [tool(shared, "score").score(queries, topics.run(queries, model)) for queries in sets.values()]
    return mean(row["ari"] for row in rows), mean(row["tree_f"] for row in rows)


def profile_scores(shared: str) -> tuple[float, float]:
    import qclust
    from bench import folders
    from bench.data import tool

    test, tasks = tool(shared, "folders"), [make(0) for make in folders.cases(shared).values()]
    runs = [(task, qclust.Profile.learn(task.docs, task.filed).classify(task.later)) for task in tasks]
    with_strangers = [(task, placed) for task, placed in runs if set(task.truth) - set(task.filed)]
    return mean(test.folder_f(*run) for run in runs), mean(test.kept_out(*run) for run in with_strangers)


def trial(shared: str, module: str, name: str, factor: float) -> tuple[float, float]:
    """Compiled code keeps the constants that it was compiled with, so each trial needs a process of its own."""
    with TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        owner = import_module(f"qclust.{module}")
        value = getattr(owner, name)
        setattr(owner, name, round(value * factor) if isinstance(value, int) else value * factor)
        if module in PROFILES:
            return profile_scores(shared)
        return topic_scores(shared, "english" if "ENCODED" in name else None)


def main(shared: str, *chosen: str) -> None:
    with ProcessPoolExecutor(2, get_context("spawn"), max_tasks_per_child=1) as pool:
        for stage in (TOPICS, ENCODED, PROFILES):
            constants = [(module, name) for module, names in stage.items() for name in names.split()]
            if constants := [each for each in constants if not chosen or each[1] in chosen]:
                usual = pool.submit(trial, shared, *constants[0], 1).result()
                print(f"\nFrom {usual[0]:.3f} / {usual[1]:.3f}:\n\n| Constant | Smaller | Larger |\n|---|---|---|")
            for module, name in constants:
                trials = [pool.submit(trial, shared, module, name, factor) for factor in (1 - STEP, 1 + STEP)]
                cells = (" / ".join(f"{a - b:+.3f}" for a, b in zip(t.result(), usual, strict=True)) for t in trials)
                print(f"| {module}.{name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Reads people as JSON, and prints Splink's CPU seconds and its groups at each threshold. `record_peer` runs this."""

import json
import sys
import time

import pandas as pd
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLDS = [0.9, 0.1, 0.3, 0.5, 0.7, 0.95, 0.99]
BLOCKS = [
    ("postcode_fake",),
    *(("first_name", other) for other in ("surname", "dob", "postcode_fake", "birth_place")),
    *(("surname", other) for other in ("dob", "postcode_fake", "birth_place", "occupation")),
    *(("dob", other) for other in ("postcode_fake", "birth_place")),
]


def main() -> None:
    people = pd.DataFrame(json.load(sys.stdin)).replace("", None).reset_index(names="unique_id")
    start = time.process_time()
    settings = SettingsCreator(
        link_type="dedupe_only",
        blocking_rules_to_generate_predictions=[block_on(*columns) for columns in BLOCKS],
        comparisons=[
            compare.NameComparison("first_name"),
            compare.NameComparison("surname"),
            compare.DateOfBirthComparison("dob", input_is_string=True),
            compare.PostcodeComparison("postcode_fake"),
            compare.ExactMatch("gender"),
            compare.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
            compare.ExactMatch("occupation").configure(term_frequency_adjustments=True),
        ],
    )
    linker = Linker(DuckDBAPI().register(people), settings, log_level="ERROR")
    linker.training.estimate_probability_two_random_records_match([block_on("first_name", "surname", "dob")], 0.4)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6)
    for rule in (block_on("first_name", "surname"), block_on("dob")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs, groupings, seconds = linker.inference.predict(), [], 0.0
    for threshold in THRESHOLDS:
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, threshold).as_pandas_dataframe()
        groupings.append([members.tolist() for _, members in clusters.groupby("cluster_id")["unique_id"]])
        seconds = seconds or time.process_time() - start  # a user would try one threshold
    json.dump([seconds, groupings], sys.stdout)


if __name__ == "__main__":
    main()

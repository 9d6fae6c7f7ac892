"""`qclust cluster --review` and `--decisions`: asking about the doubtful pairs, and reading the answers back."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from qclust import InputError, Options, Tree
from qclust.files import Table, read_table
from qclust.files.review import answered, read_decisions, review_rows
from qclust_plugin.cli.flags import Command, show_notes
from qclust_plugin.cli.outputs import NEW_FILE, emit, form_of, sheet_content

QUESTIONS = 50  # in one review; the next one then builds on their answers


def review_flags(command: Command) -> Command:
    answers = click.Path(exists=True, dir_okay=False, path_type=Path)
    decisions = click.option("--decisions", type=answers, multiple=True, help="Obey the answers in this review.")
    review = click.option("--review", type=NEW_FILE, help="Write the doubtful pairs to this CSV or .xlsx file.")
    return review(decisions(command))


def reviewed_tree(table: Table, options: dict[str, Any], review: Path | None, decisions: Sequence[Path]) -> Tree:
    """The duplicates, with the decisions obeyed. Answers that the `review` file already holds are obeyed and kept."""
    from qclust.records.stages import review_records  # the command's help doesn't wait for the library

    form = form_of(review, ["csv", "xlsx"], "csv")
    kept = _answers(review) if review and review.exists() else []
    answers = [row for path in decisions if path != review for row in _answers(path)] + kept
    found = read_decisions(answers, table)
    result = review_records(table.rows, Options.parse(options), found, QUESTIONS if review else 0)
    if answers:
        gone = f" The other {len(answers) - len(found):,} are on rows that have changed or gone, or are repeats."
        show_notes([f"Answers obeyed: {len(found):,}.{gone * (len(found) < len(answers))}"])
    if review:
        emit(sheet_content(review_rows(table, result, kept), form, review, table), form, review)
        advice = f" Put yes or no in the column [same], and run again with --decisions {review}." * bool(result.doubts)
        show_notes([f"Pairs to review in {review}: {len(result.doubts)}.{advice}"])
    return result.tree


def _answers(path: Path) -> list[dict[str, Any]]:
    try:
        return answered(read_table(path.read_bytes(), path.name, header=True))
    except InputError as error:
        raise InputError(f"Can't read [{path}] as a review. {error}") from None

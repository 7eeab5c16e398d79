"""`fuzzykb evaluate`"""

from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.commands.output import (
    check_destination,
    emit,
    emit_files,
    emit_json,
    files_option,
    format_option,
    output_option,
    progress_bar,
    say,
    scheduler_option,
)
from fuzzykb.commands.reading import read_data, read_options
from fuzzykb.commands.training import training_options
from fuzzykb.learners import DEFAULT_METHOD, METHODS


@click.command("evaluate")
@click.argument("data")
@click.option(
    "--method",
    multiple=True,
    metavar="METHOD",
    help=f"Cross-validate this: {', '.join(METHODS)} or mlp. It may be repeated. [default: {DEFAULT_METHOD}]",
)
@click.option(
    "--rules", metavar="RULES", multiple=True, help="Score this file as it stands. It may be repeated."
)
@click.option("--folds", type=int, help="The number of folds. [default: 10]")
@click.option(
    "--split",
    metavar="COL[=VALUE]",
    help="Hold out each site in turn, or the latest dates. COL=A,B names the sites, and COL=2015.. the start.",
)
@click.option(
    "--group", metavar="COL", help="Rows that share this column are one patient, and stay in one fold."
)
@click.option(
    "--split-repeats",
    is_flag=True,
    help="Rows are different patients, even if they or their identifiers repeat.",
)
@click.option(
    "--by",
    metavar="COL",
    multiple=True,
    help="Also by each value or quarter of this column. It may be repeated.",
)
@click.option(
    "--jobs", type=click.IntRange(1), help="How many folds run at once: every core, for a slow method."
)
@click.option("--all", "full", is_flag=True, help="Show every figure, and the confusion matrices.")
@files_option
@scheduler_option
@format_option
@output_option
@training_options
@read_options
def command(data: str, full: bool, form: str, files: str | None, output: str | None, **options: Any) -> None:
    """Measure methods by cross-validation, score rule files, or set them side by side.

    Everything that learns from the data is redone inside each fold, and a patient's rows stay in one fold.
    Where answers are withheld, the figures among the answered stand beside those with guesses.

    \b
      fuzzykb evaluate pid.csv --method scorecard --method aci
      fuzzykb evaluate new_patients.csv --rules pid.rules --by Age
      fuzzykb evaluate cohort.csv --time time --event event --horizon 1825 --split hospital
    """
    from fuzzykb.api.evaluating import (
        evaluate,  # scikit-learn is slow to import, and `--help` loads every command
    )

    check_destination(output, data, options["start"], *options["rules"])
    inputs = [variable.name for rules in options["rules"] for variable in load(rules).model.inputs]
    frame = read_data(data, options, list(dict.fromkeys(inputs)))
    with progress_bar("Evaluating") as progress:
        evaluation = evaluate(frame, progress=progress, **options)
    say(evaluation.notes)
    if files:
        from fuzzykb.report.files import evaluation_files  # matplotlib is slow to import

        emit_files(evaluation_files(evaluation), files)
    if form == "json":
        emit_json(evaluation.to_dict(), output)
    else:
        emit(evaluation.to_text(full) + "\n", output)

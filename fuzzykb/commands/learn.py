"""`fuzzykb learn`"""

import time
from typing import Any

import click

from fuzzykb.api.learning import TrainingJob
from fuzzykb.api.summary import summarise
from fuzzykb.commands.output import check_destination, emit, output_option, progress_bar, say
from fuzzykb.commands.reading import read_data, read_options
from fuzzykb.commands.training import training_options
from fuzzykb.learners import DEFAULT_METHOD, METHODS


@click.command("learn")
@click.argument("data")
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    help=f"How to learn. [default: {DEFAULT_METHOD}, or what suits --from]",
)
@output_option
@training_options
@read_options
def command(
    data: str,
    method: str | None,
    output: str | None,
    seed: int,
    select: str | None,
    **options: Any,
) -> None:
    """Learn a rule file from a table.

    DATA is a CSV, TSV, Excel, Parquet or ARFF file with a row for each patient, or - for standard input.

    \b
      fuzzykb learn pid.csv > pid.rules
      fuzzykb learn pid.csv --unit Glucose=mg/dL --words Outcome:0=healthy,1=diabetic -o pid.rules
      fuzzykb learn cohort.csv --time time --event event --horizon 1825
    """
    check_destination(output, data, options["start"])
    frame = read_data(data, options)
    given = {name: value for name, value in options.items() if value is not None}
    job = TrainingJob.of(frame, method, seed, select, given)
    say(job.data.notes)
    started = time.perf_counter()
    with progress_bar("Learning") as progress:
        knowledge = job.learn(progress=progress)
    seconds, how = time.perf_counter() - started, job.training.name(job.table)
    emit(knowledge.text, output)
    say(knowledge.notes[len(job.data.notes) :])
    say(summarise(knowledge, job.frame, job.data, how, seconds))

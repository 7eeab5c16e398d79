"""`fuzzykb check`"""

from typing import Any

import click

from fuzzykb.api.knowledge_base import load
from fuzzykb.checks.report import CheckReport
from fuzzykb.commands.histories import history_options, read_data_or_histories
from fuzzykb.commands.many_files import FileResult, files_argument, run_on_files
from fuzzykb.commands.output import check_destination, format_option, output_option
from fuzzykb.commands.reading import data_options
from fuzzykb.language import RuleFileError


@click.command("check")
@files_argument
@format_option
@output_option
@data_options
@history_options
def command(files: tuple[str, ...], form: str, output: str | None, **options: Any) -> None:
    """Find gaps, overlaps, idle rules and other faults in each rule file.

    With --data, also measure each rule on a table. Exits with 1 for an error or a finding, and with 0
    where there are only hints.
    """
    check_destination(output, *files, options["data"])
    if files[1:] and options["data"] == "-":
        raise click.UsageError("Standard input can be the --data of only one rule file.")
    run_on_files(files, lambda path: _checked(path, dict(options)), form, output)


def _checked(path: str, options: dict[str, Any]) -> FileResult:
    try:
        knowledge = load(path)
    except RuleFileError as error:
        report, text = CheckReport.of_errors(error), str(error)
    else:
        frame = read_data_or_histories(options, knowledge.model)
        report = knowledge.check(frame, options["target"])
        text = report.to_text()
    return FileResult(text, report.to_dict(), 0 if report.passed else 1)

"""`fuzzykb test`"""

import textwrap
from dataclasses import asdict

import click

from fuzzykb.api.knowledge_base import KnowledgeBase, load
from fuzzykb.checks import CaseResult
from fuzzykb.checks.report import wrapped
from fuzzykb.commands.many_files import FileResult, files_argument, run_on_files
from fuzzykb.commands.output import check_destination, format_option, output_option
from fuzzykb.history.patient import case_patient
from fuzzykb.model.names import counted, listed

_MOST_TRACES = 3


@click.command("test")
@files_argument
@format_option
@output_option
def command(files: tuple[str, ...], form: str, output: str | None) -> None:
    """Check that each rule file loads, and run its cases.

    Shows why a failed case got its answer, and names the rules that no case exercises. Exits with 1 if a
    case fails, and with 2 if a file has errors.
    """
    check_destination(output, *files)
    run_on_files(files, lambda path: _tested(path, form, brief=len(files) > 1), form, output)


def _tested(path: str, form: str, brief: bool) -> FileResult:
    knowledge = load(path)
    results, idle = knowledge.test(), [rule.name for rule in knowledge.unexercised_rules()]
    failed = sum(not result.passed for result in results)
    code = 1 if failed else 0
    if form == "json":
        cases = [
            {
                **asdict(result),
                "passed": result.passed,
                "trace": None if result.passed else knowledge.explain(case_patient(case)).to_dict(),
            }
            for case, result in zip(knowledge.model.cases, results, strict=True)
        ]
        return FileResult(
            "", {"passed": len(results) - failed, "failed": failed, "cases": cases, "unexercised": idle}, code
        )
    if not results:
        return FileResult("The file loads. It has no cases to run.", {}, code)
    # Failures come last, where they are still on the screen.
    lines = [f"passed  {result.name}" for result in results if result.passed and not brief]
    lines += _failure_lines(knowledge, results, path)
    if idle:
        lines += wrapped(f"No case exercises {counted(len(idle), 'rule')}: {listed(idle, most=30)}.")
    lines.append(f"{counted(len(results) - failed, 'case')} passed, {failed} failed.")
    return FileResult("\n".join(lines), {}, code)


def _failure_lines(knowledge: KnowledgeBase, results: list[CaseResult], path: str) -> list[str]:
    lines = []
    failed = [
        (case, result)
        for case, result in zip(knowledge.model.cases, results, strict=True)
        if not result.passed
    ]
    for at, (case, result) in enumerate(failed):
        lines.append(f"FAILED  {result.name}")
        lines += [
            f"  {path}:{f.line}: {f.output}: expected {f.expected}, but got {f.found}"
            for f in result.failures
        ]
        if at < _MOST_TRACES:
            lines += ["", textwrap.indent(knowledge.explain(case_patient(case)).to_text(), "    "), ""]
    if failed[_MOST_TRACES:]:
        lines.append(f"Only the first {_MOST_TRACES} failures are traced. --format json traces every one.")
    return lines

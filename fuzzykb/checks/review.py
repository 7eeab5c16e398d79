"""Every check of a rule file, in one run."""

from collections.abc import Callable

from fuzzykb.checks.bands import band_faults
from fuzzykb.checks.cases import run_cases
from fuzzykb.checks.coverage import Coverage, idle_on_data
from fuzzykb.checks.declarations import term_faults, unused
from fuzzykb.checks.findings import Finding
from fuzzykb.checks.gaps import gaps
from fuzzykb.checks.reach import idle_rules, unconcluded_classes
from fuzzykb.checks.reassurance import dangers
from fuzzykb.checks.repeats import outranked_rules, repeated_rules
from fuzzykb.checks.report import CheckReport
from fuzzykb.checks.search import Search
from fuzzykb.checks.table_rows import unreachable_rows, unused_conditions
from fuzzykb.engine import Engine
from fuzzykb.model import RuleBase


def review(
    model: RuleBase,
    engine: Engine,
    name: str,
    coverage: Coverage | None = None,
    pause: Callable[[], object] = lambda: None,
) -> CheckReport:
    """`pause` is called between steps, so that a thread with more urgent work can hold this one up."""
    search, graph = Search(model, pause), engine.graph
    pause()
    unsure: list[str] = []
    findings = [*unused(model, graph), *unused_conditions(model), *_failed_cases(model, engine)]
    findings += unreachable_rows(search.probe)
    for variable in model.variables.values():
        findings += term_faults(variable)
    # Gaps matter most, so they are sought before the search's allowance can run out.
    for output in model.outputs:
        findings += gaps(search, engine, output, unsure)
    for output in model.outputs:
        plain = [*repeated_rules(model, output), *outranked_rules(model, output, graph.is_read(output.name))]
        findings += [*plain, *band_faults(search.probe, output), *unconcluded_classes(search, output, unsure)]
        findings += idle_rules(search, output, {finding.line for finding in plain}, unsure)
        pause()
        findings += dangers(model, engine, output)
    if coverage:
        faulty = {finding.line for finding in findings}
        findings += [hint for hint in idle_on_data(coverage) if hint.line not in faulty]
    # A rule with several outputs may be found at fault once for each.
    distinct = {(finding.line, finding.message): finding for finding in findings}.values()
    return CheckReport(name, sorted(distinct, key=lambda f: (f.level == "hint", f.line)), unsure, coverage)


def _failed_cases(model: RuleBase, engine: Engine) -> list[Finding]:
    return [
        Finding(
            failure.line,
            "failed_case",
            f'Case "{result.name}" fails: {failure.output} should be {failure.expected}, '
            f"but got {failure.found}.",
            '"fuzzykb test" shows why. Correct the rules, or the case if the change is meant.',
        )
        for result in run_cases(model, engine)
        for failure in result.failures[:1]
    ]

"""Rows of a table that no patient can reach, and named conditions that nothing uses."""

import math
from collections.abc import Iterator

from fuzzykb.checks.findings import Finding
from fuzzykb.checks.probe import Probe
from fuzzykb.language.phrases import band_text
from fuzzykb.model import Ref, RuleBase
from fuzzykb.model.expressions import walk
from fuzzykb.model.lookup import Cut
from fuzzykb.model.names import span_words
from fuzzykb.model.shorthands import Named
from fuzzykb.program.intervals import slack


def unreachable_rows(probe: Probe) -> Iterator[Finding]:
    """The rows of a table of classes are rules, so the search judges those."""
    for table in probe.model.tables:
        if table.gives_classes or not isinstance(table.subject, Ref) or not table.bands():
            continue
        name = table.subject.variable
        low, high = probe.extents[name]
        is_computed = name not in {variable.name for variable in probe.model.inputs}
        least, greatest = (
            end + side * is_computed * float(slack(end)) for side, end in ((-1, low), (1, high))
        )
        for row, band in zip(table.rows, table.bands(), strict=True):
            if band.high <= Cut(least, False) or band.low >= Cut(greatest, True):
                span = span_words((low, high if high < 1e300 else math.inf))
                yield Finding(
                    row.line,
                    "never_fires",
                    f'No patient reaches the row "{band_text(table, row)}" of {table.name}: {name} is {span}.',
                    "Check that the table and the range are in the same unit.",
                )


def unused_conditions(model: RuleBase) -> Iterator[Finding]:
    used = {node.name for root in model.expressions() for node in walk(root) if isinstance(node, Named)}
    for named in (named for named in model.conditions if named.name not in used):
        message = f"No rule uses the condition {named.name}."
        yield Finding(named.line, "unused_condition", message, "Use it in a rule, or delete it.", "hint")

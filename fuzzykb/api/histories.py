"""Running rules on a table of histories."""

from fuzzykb.engine import Engine, Outcome
from fuzzykb.history.wording import reworded
from fuzzykb.model.cells import Column
from fuzzykb.tables.histories.table import HistoryTable


def run_history(
    engine: Engine, table: HistoryTable, guess: bool = False
) -> tuple[list[Column], list[Outcome]]:
    """Each input's readings, and each output's outcome, in the table's order."""
    columns, ceilings = table.cells()
    outcomes = engine.run(columns, table.rows, ceilings, guess)
    for outcome in outcomes:
        outcome.replace_details([reworded(details, engine.model) for details in outcome.details])
    return columns, outcomes

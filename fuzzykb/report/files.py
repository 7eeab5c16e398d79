"""Tables as CSV and figures as SVG, to put into a paper."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from fuzzykb.evaluation.results import Evaluation
from fuzzykb.report.curve_figures import shared_decision_figure
from fuzzykb.report.drawing import as_svg
from fuzzykb.tables.writers.writing import csv_text


def as_files(tables: Mapping[str, pd.DataFrame], figures: Mapping[str, Figure]) -> dict[str, str]:
    """Each file's text by its name."""
    return {
        **{f"{name}.csv": csv_text(table) for name, table in tables.items()},
        **{f"{name}.svg": str(as_svg(figure)) for name, figure in figures.items()},
    }


def evaluation_files(evaluation: Evaluation) -> dict[str, str]:
    curve = evaluation.decision_curve
    return as_files(evaluation.tables(), {"decision_curve": shared_decision_figure(curve)} if curve else {})

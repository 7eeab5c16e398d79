"""How well a draft's risk by a horizon fits the table's follow-up."""

from typing import NamedTuple

import numpy as np

from fuzzykb.engine import Outcome
from fuzzykb.evaluation.concordance import harrells_c
from fuzzykb.evaluation.curves import observed_risk
from fuzzykb.model import Status
from fuzzykb.model.events import Event
from fuzzykb.tables.survival.reading import FollowUp


class RiskFigures(NamedTuple):
    """Among the answered: Harrell's C, the mean risk `given`, and Kaplan and Meier's, if anyone is followed so far."""

    event: Event
    concordance: float
    given: float
    observed: float | None


def risk_figures(outcome: Outcome, follow_up: FollowUp) -> RiskFigures | None:
    rows = (outcome.status < Status.NO_RULE) & ~np.isnan(follow_up.times)
    risks, own = outcome.scores[0, rows], follow_up.take(rows)
    concordance = harrells_c(own.times, own.happened, risks)
    if concordance is None or outcome.output.event is None:
        return None
    observed = None if np.isnan(risk := observed_risk(own)) else risk
    return RiskFigures(outcome.output.event, concordance, float(risks.mean()), observed)

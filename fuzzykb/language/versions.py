"""Which format a model needs. A file is written in the oldest, so that older versions open all that they can."""

import math

from fuzzykb.model import Input, Output, RuleBase, Status, Variable
from fuzzykb.model.variables import MAGNITUDE_DEFUZZIFIERS

NEWEST_FORMAT = 2
# In format 1 these are free for classes, so a class of this name wins over the status.
NEWER_STATUSES = (Status.GUESSED, Status.UNFAMILIAR)


def format_needed(model: RuleBase) -> int:
    expected = (expectation.status for case in model.cases for expectation in case.expectations)
    is_newer = any(map(_is_newer, model.variables.values())) or any(s in NEWER_STATUSES for s in expected)
    return 2 if is_newer or model.substances else 1


def _is_newer(variable: Variable) -> bool:
    if isinstance(variable, Input):
        is_open = variable.range and math.isinf(variable.range[1])
        return bool(variable.usually or variable.seen or variable.measures or is_open)
    if isinstance(variable, Output):
        if variable.defuzzifier in MAGNITUDE_DEFUZZIFIERS:
            return True
        stated = (variable.positive, variable.tolerance)
        return bool(variable.rises_with or variable.falls_with) or stated != (None, None)
    return False

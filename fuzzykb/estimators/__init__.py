"""scikit-learn estimators: a classifier for each method, a regressor where it takes numbers, and fixed rules.

The classes are made from each method's own options, so a new method needs no code here.
"""

from fuzzykb.estimators.answering import UnansweredWarning
from fuzzykb.estimators.fixed import RuleFileClassifier, RuleFileRegressor
from fuzzykb.estimators.learning import make_estimators
from fuzzykb.estimators.selecting import make_selectors
from fuzzykb.estimators.survival import make_survival_estimator

ScorecardSurvival = make_survival_estimator(__name__)
ESTIMATORS = make_estimators(__name__)
SELECTOR_CLASSES = make_selectors(__name__)
globals().update(ESTIMATORS, **SELECTOR_CLASSES)

__all__ = [
    "RuleFileClassifier",
    "RuleFileRegressor",
    "ScorecardSurvival",
    "UnansweredWarning",
    *ESTIMATORS,
    *SELECTOR_CLASSES,
]

"""Honest figures for a method or a rule file."""

from fuzzykb.evaluation.cross_validation import cross_validate
from fuzzykb.evaluation.fixed import score_rules
from fuzzykb.evaluation.plan import Plan
from fuzzykb.evaluation.results import Evaluation

__all__ = ["Evaluation", "Plan", "cross_validate", "score_rules"]

"""Runs a model's program: on NumPy for many patients, and in plain Python for one. `trace.py` shows its workings."""

from fuzzykb.engine.batch import Engine
from fuzzykb.engine.outcomes import Outcome, Result

__all__ = ["Engine", "Outcome", "Result"]

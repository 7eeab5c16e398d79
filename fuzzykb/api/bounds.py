"""Answers with their bounds."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.engine.batch import columns_of
from fuzzykb.engine.bounds import BoundingEngine, bound_columns

if TYPE_CHECKING:
    from fuzzykb.api.knowledge_base import Patient
    from fuzzykb.tables.statements import ColumnOptions


class BoundingKnowledgeBase(KnowledgeBase):
    """Its results always end with their bounds, however the patients are given."""

    @cached_property
    def _engine(self) -> BoundingEngine:
        return BoundingEngine(self.model)

    def predict_one(
        self, patient: Patient, *, guess: bool = False, bounds: bool = True, **options: Unpack[ColumnOptions]
    ) -> dict[str, Any]:
        columns, ceilings = columns_of(self._read(patient, options)[1])
        found = bound_columns(self._engine.run(columns, 1, ceilings, guess))
        ends = {name: float(end[0]) if end[0] == end[0] else None for name, end in found.items()}
        return super().predict_one(patient, guess=guess, **options) | ends

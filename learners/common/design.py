"""Inputs as a plain numeric matrix, for models that can't take gaps or categories."""

import numpy as np

from fuzzykb.model import Input
from fuzzykb.model.cells import Floats


class Design:
    """Fills gaps, gives each category a column, and standardises, all as the training values dictate."""

    def __init__(self, inputs: tuple[Input, ...], values: Floats) -> None:
        self._widths = [len(variable.categories) for variable in inputs]
        # Which input each column comes from.
        self.owners = np.repeat(np.arange(len(inputs)), [width if width > 2 else 1 for width in self._widths])
        known = [row[~np.isnan(row)] if not np.isnan(row).all() else np.zeros(1) for row in values]
        self._fills = [
            np.bincount(row.astype(np.intp)).argmax() if width else np.median(row)
            for row, width in zip(known, self._widths, strict=True)
        ]
        columns = self._columns(values)
        self.centres, spreads = columns.mean(axis=0), columns.std(axis=0)
        self.spreads = np.where(spreads > 0, spreads, 1.0)

    def matrix(self, values: Floats) -> Floats:
        """By (patient, column), from values by (input, patient)."""
        return np.asarray((self._columns(values) - self.centres) / self.spreads)

    def _columns(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), np.array(self._fills, float)[:, None], values)
        blocks = [
            row == np.arange(width)[:, None] if width > 2 else row[None]
            for row, width in zip(filled, self._widths, strict=True)
        ]
        return np.concatenate(blocks, dtype=float).T

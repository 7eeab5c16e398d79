"""Each rule's odds or hazard ratio, and what another scorecard makes of the same contrast."""

import math
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from fuzzykb.engine import Engine
from fuzzykb.engine.trace import firing_bounds, known
from fuzzykb.graph import RuleGraph
from fuzzykb.images.answers import run_table
from fuzzykb.model import Output, Rule, RuleBase
from fuzzykb.model.cells import Floats
from fuzzykb.model.expressions import variables_in
from fuzzykb.model.risks import RiskScale, risk_scale
from fuzzykb.tables import read_inputs
from fuzzykb.tables.matching.inputs import matches_of, view_of

_MOST_ROWS = 1_000


def log_ratios(model: RuleBase, scale: RiskScale) -> dict[str, float]:
    """By rule: the log of the ratio between a patient for whom it fires fully and one for whom it doesn't."""
    rules = (rule for rule in model.rules_for(scale.output) if rule.condition)
    return {
        rule.name: scale.points(rule) * math.log(2) / scale.doubling
        for rule in rules
        if not any(conclusion.formula for conclusion in rule.conclusions)
    }


class _Block(NamedTuple):
    """Some rows of the probes. `solver` turns their totals into the coefficients of the `rules`."""

    rules: list[str]
    rows: slice
    solver: Floats


class Probes:
    """Made-up patients who differ only in the inputs of a few related rules, and are otherwise typical.

    Another model's rules seldom have the same terms. So its log odds for these patients are regressed on the
    firings of this model's rules. An input that it leaves out then gets a ratio of exactly 1.
    """

    def __init__(self, model: RuleBase, scale: RiskScale, frame: pd.DataFrame) -> None:
        frame = frame.iloc[:: len(frame) // _MOST_ROWS + 1]
        rules, columns = model.rules_for(scale.output), read_inputs(frame, model.inputs)
        firings = np.hstack(
            [known(own[scale.output.name]) for _, own in firing_bounds(model, columns, len(frame))]
        )
        matches = dict(zip(model.inputs, matches_of(view_of(frame), model.inputs), strict=True))
        typical = [_typical_row(frame.iloc[:, at]) for at in range(frame.shape[1])]
        self._blocks, parts, start = [], [], 0
        graph, ratios = RuleGraph(model), log_ratios(model, scale)
        for group in _related(graph, [rule for rule in rules if rule.name in ratios]):
            own = firings[[rules.index(rule) for rule in group]]
            rows = np.flatnonzero(~np.isnan(own).any(axis=0))
            inputs = graph.inputs_of(*(name for rule in group for name in variables_in(rule.condition)))
            varied = {
                at for variable in inputs if (match := matches[variable]) for at in (match.at, match.unit_at)
            }
            parts.append(
                [rows if at in varied else np.full(len(rows), row) for at, row in enumerate(typical)]
            )
            solver = np.linalg.pinv(np.c_[own[:, rows].T, np.ones(len(rows))])[:-1]
            self._blocks.append(
                _Block([rule.name for rule in group], slice(start, start + len(rows)), solver)
            )
            start += len(rows)
        taken = np.hstack(parts) if parts else np.zeros((len(typical), 0), np.intp)
        cells = {at: frame.iloc[rows, at].array for at, rows in enumerate(taken)}
        self._frame = pd.DataFrame(cells).set_axis(frame.columns, axis="columns")
        self._frame.attrs = frame.attrs

    def log_ratios(self, other: RuleBase) -> dict[str, float]:
        """NaN where the other model can't score the probes."""
        scale = risk_scale(other)
        assert scale, "it was learned as the first was"
        totals = _log_totals(other, scale.output, self._frame) if self._blocks else np.zeros(0)
        totals = totals if scale.output.categories else totals * math.log(2) / scale.doubling
        found: dict[str, float] = {}
        for rules, rows, solver in self._blocks:
            own = totals[rows]
            # An input that isn't read leaves every probe the same, or all without an answer.
            own = np.where(
                np.isnan(own), np.median(own[~np.isnan(own)]) if np.isfinite(own).any() else 0, own
            )
            found |= dict(zip(rules, (solver @ own).round(9).tolist(), strict=True))
        return found


def _log_totals(model: RuleBase, output: Output, frame: pd.DataFrame) -> Floats:
    """The log odds of the positive class, or a number's points."""
    scores = run_table(Engine(model), frame, guess=True)[1][model.outputs.index(output)].scores
    if not output.categories:
        return np.asarray(scores[0])
    logs, at = np.log(scores.clip(1e-300, None)), RiskScale(output, 1).positive
    return np.asarray(logs[at] - logs[1 - at])


def _related(graph: RuleGraph, rules: list[Rule]) -> list[list[Rule]]:
    """The rules in groups that share no input."""
    links: nx.Graph[int | str] = nx.Graph()
    links.add_nodes_from(range(len(rules)))
    for at, rule in enumerate(rules):
        links.add_edges_from(
            (at, variable.name) for variable in graph.inputs_of(*variables_in(rule.condition))
        )
    return [
        [rule for at, rule in enumerate(rules) if at in group] for group in nx.connected_components(links)
    ]


def _typical_row(cells: "pd.Series[Any]") -> int:
    """One with the middle number, or the commonest word."""
    codes = pd.factorize(cells, sort=cells.dtype.kind in "if")[0]
    filled = np.sort(codes[codes >= 0])
    if not len(filled):
        return 0
    typical = filled[len(filled) // 2] if cells.dtype.kind in "if" else np.bincount(filled).argmax()
    return int((codes == typical).argmax())

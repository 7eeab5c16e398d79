"""A task as a network's arrays, and a trained network as rules in the patient's own units."""

from copy import copy
from dataclasses import replace

import numpy as np

from fuzzykb.learners.anfis.network import Objective, SugenoNetwork
from fuzzykb.learners.anfis.probes import Probes
from fuzzykb.learners.common.design import Design
from fuzzykb.learners.common.floors import inner_span, patient_floor
from fuzzykb.learners.common.task import Task
from fuzzykb.learners.common.trends import Trends
from fuzzykb.model import (
    Call,
    Choice,
    Conclusion,
    Formula,
    Input,
    Is,
    Number,
    Output,
    Reasoning,
    Ref,
    Rule,
    RuleBase,
    Term,
)
from fuzzykb.model.cells import Bools, Floats, Integers
from fuzzykb.model.expressions import all_of
from fuzzykb.model.names import show
from fuzzykb.model.positive import positive_class
from fuzzykb.tables.rounding import round_step, round_to

_MOST_ROWS = 5000
# Rounding one number moves a score by about this share of the network's own error, at the most.
_ROUNDING = 0.01
_WIDENING = 1.1
# The share of a class's answers that an extreme may cost, since a blend always wavers a little at the boundary.
_MOST_LOST = 0.05
# In standard errors (p = 0.001). A chance trend must not cost the conditions an input that switches between rules.
_BEYOND_DOUBT = 3.3


class SugenoTable:
    """Formulas use the inputs at `used`, and conditions the first `conditions` numeric ones of those."""

    def __init__(self, task: Task, used: Integers, conditions: int) -> None:
        self._task, data, kept = task, task.data, np.sort(used)
        self._inputs = tuple(data.inputs[at] for at in kept)
        self._design = Design(self._inputs, task.filled[kept])
        numeric = [at for at in used if not data.inputs[at].categories][:conditions]
        self._places = kept[self._design.owners]
        self._tested = np.flatnonzero(np.isin(self._places, numeric))
        self.premise_inputs = np.sort(np.array(numeric, np.intp))
        self.rows, weights = task.sample(_MOST_ROWS)
        columns = self._design.matrix(task.filled[kept][:, self.rows]).T
        premises, self._as_run = columns[self._tested], columns[self._tested]
        for values, gaps in zip(premises, np.isnan(data.values[sorted(numeric)][:, self.rows]), strict=True):
            # At their `assume` value, the blank cells would form a cluster and get a rule of their own.
            if not gaps.all():
                values[gaps] = task.rng.choice(values[~gaps], gaps.sum())
        self._mean, self._spread = (
            (0.0, 1.0) if task.classes else (float(data.y.mean()), float(data.y.std()) or 1.0)
        )
        # Of two classes only one needs a score, since the other's can be 0.
        self._scored = [1] if task.classes == 2 else list(range(task.classes))
        y = data.y[self.rows]
        goals = (
            2.0 * (y == np.c_[self._scored]) - 1 if task.classes else (y[None] - self._mean) / self._spread
        )
        columns = np.vstack([np.ones(len(y)), columns])
        self._marked = Trends.of(
            self._inputs, data.values[kept], data.y, task.classes, _BEYOND_DOUBT
        ).marked_ends
        shares, signs = weights / weights.sum(), self._signs(data.values[kept]) if task.classes else None
        self.objective = Objective(premises, columns, goals, shares, bool(task.classes), signs=signs)

    def with_formulas_on(self, used: Integers) -> Objective:
        """The objective with every premise, but only some inputs in the formulas, and no signs."""
        kept = np.r_[True, np.isin(self._places, used)]
        return replace(self.objective, columns=self.objective.columns[kept], signs=None)

    def _signs(self, values: Floats) -> Floats:
        """By (score, 1, column): the way that each slope must point, where its input clearly shows one."""
        task = self._task
        shown = Trends.of(self._inputs, values, task.data.y, task.classes).directions[self._scored]
        return np.pad(shown[:, self._design.owners].astype(float), ((0, 0), (1, 0)))[:, None]

    def is_narrow(self, network: SugenoNetwork) -> Bools:
        """For each rule, whether it fires for too few patients."""
        heads = self._task.heads[self.rows]
        least = patient_floor(round(heads.sum())) + 0.5  # to spare, for rounding
        return np.asarray((np.exp(network.log_firings(self._as_run)) @ heads < least) & (least < heads.sum()))

    def widened(self, network: SugenoNetwork, objective: Objective) -> SugenoNetwork:
        """With each rule's terms placed and widened so that it fires for more than a few patients."""
        centres, sigmas = self._inner_centres(network.centres), network.sigmas.copy()
        while (narrow := self.is_narrow(replace(network, centres=centres, sigmas=sigmas))).any():
            sigmas[narrow] *= _WIDENING
        if (sigmas == network.sigmas).all() and (centres == network.centres).all():
            return network
        moved = replace(network, centres=centres, sigmas=sigmas)
        return objective.least_squares(moved, objective.penalty(len(sigmas)))

    def _inner_centres(self, centres: Floats) -> Floats:
        """An extreme patient's many visits form a cluster, whose centre would be their own values."""
        patients = self._task.data.patients
        if patients is None or not centres.size:
            return centres
        lows, highs = np.transpose([inner_span(values, patients[self.rows]) for values in self._as_run])
        return np.asarray(centres.clip(lows, highs))

    def contradicts(self, network: SugenoNetwork) -> bool:
        """Whether the rules' blend makes an input's dangerous end look safe."""
        return self.probes.reverses_a_trend(network) or bool(len(self.unsafe_premises(network)))

    def unsafe_premises(self, network: SugenoNetwork) -> Integers:
        """Those at whose dangerous end the blend takes a class from its patients, with the worst first."""
        if not self._task.classes:
            return np.empty(0, np.intp)
        guarded = np.array([self._positive] if self._task.classes == 2 else self._scored)
        marked = self._marked[:, self._design.owners[self._tested]]
        lost = self.probes.lost_answers(network, marked, guarded)
        return np.argsort(-lost, kind="stable")[: np.count_nonzero(lost > _MOST_LOST)]

    def with_premises(self, kept: Integers) -> "SugenoTable":
        """With only some of its premises. The other inputs stay in the formulas."""
        table = copy(self)
        table._tested, table._as_run = self._tested[kept], self._as_run[kept]
        table.premise_inputs = self.premise_inputs[kept]
        table.objective = replace(self.objective, premises=self.objective.premises[kept])
        return table

    @property
    def probes(self) -> Probes:
        return Probes(self.objective, self._tested + 1)

    @property
    def _positive(self) -> int:
        return positive_class(self._task.output(Reasoning.SUGENO), np.bincount(self._task.data.y).tolist())

    def as_model(self, network: SugenoNetwork) -> RuleBase:
        objective, output = self.objective, self._task.output(Reasoning.SUGENO)
        error = np.sqrt(objective.error(network.scores(objective.premises, objective.columns)))
        tolerance = _ROUNDING * float(error.clip(0.5 if objective.classes else 1e-4, 1))
        inputs, tests = list(self._inputs), []
        for column, centres, sigmas in zip(self._tested, network.centres.T, network.sigmas.T, strict=True):
            at = self._design.owners[column]
            terms = self._terms(int(column), centres, sigmas, tolerance)
            inputs[at] = replace(
                inputs[at], terms=tuple(sorted(set(terms), key=lambda term: term.parameters))
            )
            tests.append([Is(inputs[at].name, term.name) for term in terms])
        # The file gives the score of the positive one of two classes.
        scored = [self._positive] if self._task.classes == 2 else self._scored
        rules, slopes = [], network.coefficients if scored == self._scored else -network.coefficients
        for at, weights in enumerate(network.weights(objective.premises)):
            formulas = {
                label: self._formula(own, tolerance)
                for label, own in zip(scored or [0], slopes[:, at], strict=True)
            }
            condition = all_of([test[at] for test in tests]) if tests else None
            rules.append(Rule(f"group_{at + 1}", condition, self._conclusions(output, formulas, weights)))
        return RuleBase(inputs=tuple(inputs), outputs=(output,), rules=tuple(rules))

    def _terms(self, column: int, centres: Floats, sigmas: Floats, tolerance: float) -> list[Term]:
        """Each rule's term. It is named by its centre, since training leaves no tidy low, medium and high."""
        mean, spread = self._design.centres[column], self._design.spreads[column]
        terms: list[Term] = []
        for centre, sigma in zip(mean + spread * centres, spread * sigmas, strict=True):
            step = round_step(2 * tolerance * min(sigma, spread))
            name = f"near_{show(round_to(centre, step))}"
            if any(term.name == name for term in terms):
                name += f"_in_group_{len(terms) + 1}"
            terms.append(Term(name, "gaussian", (round_to(centre, step), round_to(sigma, step))))
        return terms

    def _formula(self, coefficients: Floats, tolerance: float) -> Formula:
        """A constant, and what each input adds for being away from a round value near its mean."""
        design, parts = self._design, []
        constant, tolerance = self._mean + self._spread * coefficients[0], tolerance * self._spread
        for column, (mean, spread) in enumerate(zip(design.centres, design.spreads, strict=True)):
            variable = self._inputs[design.owners[column]]
            slope = round_to(self._spread * coefficients[1 + column] / spread, round_step(tolerance / spread))
            origin = 0.0 if variable.categories else round_to(mean, round_step(spread / 2))
            constant += slope * (origin - mean)
            if slope:
                place = column - int(design.owners.searchsorted(design.owners[column]))
                parts.append(_part(variable, place, slope, origin))
        start = Number(round_to(constant, round_step(tolerance)))
        return Call("+", (start, *parts)) if parts else start

    def _conclusions(
        self, output: Output, formulas: dict[int, Formula], weights: Floats
    ) -> tuple[Conclusion, ...]:
        if not output.categories:
            return (Conclusion(output.name, formula=formulas[0]),)
        # The commonest class among the rule's patients comes first, and its comment speaks of that one.
        sizes = np.bincount(self._task.data.y[self.rows], weights, len(output.categories))
        return tuple(
            Conclusion(output.name, output.categories[at].label, formula=formulas.get(at, Number(0.0)))
            for at in np.argsort(-sizes, kind="stable").tolist()
        )


def _part(variable: Input, place: int, slope: float, origin: float) -> Formula:
    """What one column adds. `place` counts the input's columns: two categories have one, for the second."""
    if variable.categories:
        category = variable.categories[place if len(variable.categories) > 2 else -1]
        return Choice(Is(variable.name, category.label), Number(slope), Number(0.0))
    value = Call("+", (Ref(variable.name), Number(-origin))) if origin else Ref(variable.name)
    return Call("*", (Number(slope), value))

"""Ways in which a file could tell a sick patient that they are well, each shown by a made-up patient."""

from collections.abc import Iterator

import numpy as np

from fuzzykb.checks.findings import Finding, mention
from fuzzykb.engine import Engine, Outcome
from fuzzykb.language.tokens import spelt
from fuzzykb.model import Compare, Input, Is, Label, Number, Output, Reasoning, Ref, Rule, RuleBase, Status
from fuzzykb.model.cells import CellReader, Floats
from fuzzykb.model.landmarks import landmarks
from fuzzykb.model.names import show
from fuzzykb.model.positive import reassuring_class
from fuzzykb.program.shapes import membership

# An extreme value is this many times the last one that the file speaks of, or as many times smaller.
_EXTREME = 2.5
# Where the range stops short of this factor, the file's author has seen to the extremes.
_LEAST_EXTREME = 1.5
_PATIENTS, _MOST_VALUES, _CLIMBS = 200, 24, 3


def dangers(model: RuleBase, engine: Engine, output: Output) -> Iterator[Finding]:
    trial = _Trial(model, engine, output)
    yield from trial.broken_trends()
    if (well := reassuring_class(output)) is not None:
        yield from trial.outvoted_signs(well)
        yield from trial.reassuring_stand_ins(well)


class _Trial:
    """Runs the whole engine, limits and all, on patients whose values lie on and between the file's landmarks."""

    def __init__(self, model: RuleBase, engine: Engine, output: Output) -> None:
        self._model, self._engine, self._output = model, engine, output
        self._marks = landmarks(model)
        self._values = [_lifelike_values(variable, self._marks[variable.name]) for variable in model.inputs]
        self._readers = [CellReader(Input(v.name, range=v.range)) for v in model.inputs]
        rng = np.random.default_rng(0)
        self._patients = np.array([rng.choice(own, _PATIENTS) for own in self._values]).reshape(-1, _PATIENTS)
        # A learner's guesses are faults. An author's choices deserve a hint, and may be meant.
        self._level = "finding" if any(field == "learned" for field, _ in model.about) else "hint"

    def _run(self, patients: Floats, guess: bool = False) -> Outcome:
        columns = [reader.read_numbers(row) for reader, row in zip(self._readers, patients, strict=True)]
        return self._engine.run(columns, patients.shape[1], guess=guess)[
            self._model.outputs.index(self._output)
        ]

    def _cells(self, patient: Floats) -> dict[str, Label]:
        return {
            variable.name: variable.categories[int(value)].label if variable.categories else value
            for variable, value in zip(self._model.inputs, patient.tolist(), strict=True)
            if not np.isnan(value)
        }

    def _varied(self, patients: Floats, at: int) -> Floats:
        """Each patient with each of one input's values in turn."""
        varied = patients.repeat(len(self._values[at]), axis=1)
        varied[at] = np.tile(self._values[at], patients.shape[1])
        return varied

    def broken_trends(self) -> Iterator[Finding]:
        output, names = self._output, [variable.name for variable in self._model.inputs]
        for way, sign, inputs in (("rises", 1, output.rises_with), ("falls", -1, output.falls_with)):
            for at in map(names.index, inputs):
                varied = self._varied(self._patients, at)
                scores = self._run(varied, guess=True).scores
                risk = _lead(scores, output.position(output.positive)) if output.categories else scores[0]
                steps = np.nan_to_num(sign * np.diff(risk.reshape(_PATIENTS, -1)))
                if steps.size and steps.min() < -1e-9:
                    patient, step = np.unravel_index(steps.argmin(), steps.shape)
                    low, high = map(show, self._values[at][step : step + 2].tolist())
                    subject = f"the risk of {show(output.positive)}" if output.categories else output.name
                    yield Finding(
                        output.line,
                        "broken_trend",
                        f"The file says that {subject} {way} with {names[at]}, but for this patient it goes the "
                        f"other way from {low} to {high}.",
                        f'Correct the rules on {names[at]}, or take it out of "{way} with".',
                        patient=self._cells(varied[:, patient * len(self._values[at]) + step]),
                    )

    def outvoted_signs(self, well: int) -> Iterator[Finding]:
        signs = list(self._extreme_signs(well))
        if not signs:
            return
        patients = self._most_reassured(well)[:, None].repeat(len(signs), axis=1)
        for place, (_, at, value) in enumerate(signs):
            patients[at, place] = value
        outcome, label = self._run(patients), show(self._output.categories[well].label)
        reported = set()
        for place, (rule, at, value) in enumerate(signs):
            if outcome.answer[place] != well or (at, value) in reported:
                continue
            reported.add((at, value))
            name = self._model.inputs[at].name
            yield Finding(
                rule.line,
                "outvoted_sign",
                f"With {name} at {show(value)}, {self._output.name} can still be {label}: "
                f"rule {outcome.rule_names[outcome.rule[place]]} outweighs {mention(rule)}.",
                f'Add a stronger rule for such values, or withhold the answer: give {spelt(name)} "seen LOW to HIGH".',
                "finding" if self._output.reasoning == Reasoning.SINGLE_WINNER else self._level,
                self._cells(patients[:, place]),
            )

    def _extreme_signs(self, well: int) -> Iterator[tuple[Rule, int, float]]:
        """Each rule against the reassuring class whose one condition holds at an extreme, with that value."""
        names, label = [variable.name for variable in self._model.inputs], self._output.categories[well].label
        for rule in self._model.rules_for(self._output):
            if not any(c.label != label and c.weight > 0 for c in rule.conclusions_for(self._output)):
                continue
            match rule.condition:
                case Is(name) | Compare(Ref(name), _, Number()) if name in names and self._marks[name]:
                    variable = self._model.inputs[names.index(name)]
                    for value in _extremes(variable, self._marks[name]):
                        if _holds(rule.condition, variable, value):
                            yield rule, names.index(name), value

    def _most_reassured(self, well: int) -> Floats:
        """Coordinate ascent on the reassuring class's lead."""

        def best(patients: Floats) -> Floats:
            leads = np.nan_to_num(_lead(self._run(patients).scores, well), nan=-np.inf)
            return patients[:, [int(leads.argmax())]]

        patient = best(self._patients)
        for _ in range(_CLIMBS):
            start = patient
            for at in range(len(patient)):
                patient = best(np.concatenate([patient, self._varied(patient, at)], axis=1))
            if (patient == start).all():
                break
        return patient[:, 0]

    def reassuring_stand_ins(self, well: int) -> Iterator[Finding]:
        inputs, meant = enumerate(self._model.inputs), self._model.blanks_read
        plain = [at for at, v in inputs if v.assume is not None and not v.usually and v.name not in meant]
        if not plain:
            return
        answers = self._run(self._patients).answer
        worrying = self._patients[:, (answers >= 0) & (answers != well)]
        for at in plain:
            variable, blanked = self._model.inputs[at], worrying.copy()
            blanked[at] = np.nan
            outcome = self._run(blanked)
            if len(turned := np.flatnonzero((outcome.answer == well) & (outcome.status == Status.ASSUMED))):
                yield Finding(
                    variable.line,
                    "reassuring_stand_in",
                    f"Leaving {variable.name} blank turns this patient "
                    f'{show(self._output.categories[well].label)}, through "assume {show(variable.assume)}".',
                    'Follow it with "usually" and the values that such patients have, so that it answers only '
                    "where they all agree.",
                    self._level,
                    self._cells(worrying[:, turned[0]]),
                )


def _lead(scores: Floats, at: int) -> Floats:
    return np.asarray(scores[at] - np.delete(scores, at, axis=0).max(axis=0, initial=-1e300))


def _lifelike_values(variable: Input, marks: list[float]) -> Floats:
    if variable.categories:
        return np.arange(float(len(variable.categories)))
    low, high = variable.seen or variable.bounds
    ends = [end for end in (low, high) if np.isfinite(end)]
    stops = np.unique(np.clip([*marks, *(ends if variable.seen or not marks else ())] or [1.0], low, high))
    between = [float(f"{middle:.3g}") for middle in stops[1:] / 2 + stops[:-1] / 2]
    beyond = [float(f"{end + sign * abs(end) / 10:.3g}") for end, sign in ((stops[0], -1), (stops[-1], 1))]
    values = np.unique(np.clip([*stops, *between, *beyond], low, high))
    return values[:: 1 + len(values) // _MOST_VALUES]


def _extremes(variable: Input, marks: list[float]) -> Iterator[float]:
    low, high = min([*marks, *(variable.seen or ())]), max([*marks, *(variable.seen or ())])
    least, most = variable.bounds
    if low > 0 and least <= low / _LEAST_EXTREME:
        yield max(least, float(f"{low / _EXTREME:.2g}"))
    if high > 0 and most >= high * _LEAST_EXTREME:
        yield min(most, float(f"{high * _EXTREME:.2g}"))


def _holds(test: Is | Compare, variable: Input, value: float) -> bool:
    if isinstance(test, Compare):
        assert isinstance(test.right, Number)
        return test.operator[0] == (">" if value > test.right.value else "<")
    term = variable.term(test.word).reaching(test.reach)
    assert term, "the language refuses a reach that the term lacks"
    return bool(membership(term, np.array([value]))[0] > 0.5) != test.negated

"""Each engine, set up for a workload. `batch` goes from a DataFrame to a DataFrame with a column `y`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from workloads import CLASSES, TRIANGLES, Workload


@dataclass(frozen=True)
class Runner:
    batch: Callable[[pd.DataFrame], pd.DataFrame]
    one: Callable[[dict[str, float]], Any]


def rule_text(workload: Workload) -> str:
    shape = "gaussian" if workload.kind == "first order" else "triangle"
    lines = []
    for name, terms in zip(workload.inputs, workload.terms, strict=True):
        lines += [
            f"input {name} range 0 to 1",
            *(f"term t{at} = {shape}{term}" for at, term in enumerate(terms)),
        ]
    winner = workload.kind == "single winner"
    if workload.kind == "mamdani":
        lines.append(
            f"output y range 0 to 1 by mamdani using minimum for and using {workload.implication} for implication"
        )
        lines += [f"term t{at} = triangle{term}" for at, term in enumerate(TRIANGLES)]
        return "\n".join(
            [*lines, *(f"rule r{at}: {rule}" for at, rule in enumerate(_mamdani_rules(workload)))]
        )
    lines.append("output y one of 0, 1 by single winner" if winner else "output y by sugeno")
    for at, (conditions, (*slopes, number)) in enumerate(
        zip(workload.conditions, workload.numbers, strict=True)
    ):
        formula = " + ".join([*(f"{slope} * x{i}" for i, slope in enumerate(slopes)), str(number)])
        conclusion = f"is {at % CLASSES} with certainty {number}" if winner else f"= {formula}"
        lines.append(f"rule r{at}: if {_premise(conditions)} then y {conclusion}")
    return "\n".join(lines)


def _premise(conditions: list[tuple[int, int]]) -> str:
    return " and ".join(f"x{variable} is t{term}" for variable, term in conditions)


def _mamdani_rules(workload: Workload) -> list[str]:
    return [f"if {_premise(c)} then y is t{at % len(TRIANGLES)}" for at, c in enumerate(workload.conditions)]


def fuzzykb(workload: Workload) -> Runner:
    from fuzzykb import KnowledgeBase

    knowledge = KnowledgeBase(rule_text(workload))
    return Runner(knowledge.predict, lambda patient: knowledge.predict_one(patient)["y"])


def pyfuzzylite(workload: Workload) -> Runner:
    import fuzzylite as fl

    shape = fl.Gaussian if workload.kind == "first order" else fl.Triangle
    inputs = [
        fl.InputVariable(
            name, minimum=0, maximum=1, terms=[shape(f"t{at}", *term) for at, term in enumerate(terms)]
        )
        for name, terms in zip(workload.inputs, workload.terms, strict=True)
    ]
    formulas = [
        fl.Linear(f"f{at}", numbers) if numbers[1:] else fl.Constant(f"f{at}", numbers[0])
        for at, numbers in enumerate(workload.numbers)
    ]
    output = fl.OutputVariable("y", defuzzifier=fl.WeightedAverage(), terms=formulas)
    rules = [fl.Rule.create(f"if {_premise(c)} then y is f{at}") for at, c in enumerate(workload.conditions)]
    block = fl.RuleBlock(conjunction=fl.AlgebraicProduct(), activation=fl.General(), rules=rules)
    engine = fl.Engine(input_variables=inputs, output_variables=[output], rule_blocks=[block])

    def run(values: Any) -> Any:
        for variable in inputs:
            variable.value = np.asarray(values[variable.name])
        engine.process()
        return output.value

    return Runner(lambda frame: pd.DataFrame({"y": run(frame)}, index=frame.index), run)


def ex_fuzzy(workload: Workload) -> Runner:
    from ex_fuzzy import fuzzy_sets, rules

    variables = [
        fuzzy_sets.fuzzyVariable(
            name, [fuzzy_sets.FS(f"t{at}", [a, b, b, c], [0, 1]) for at, (a, b, c) in enumerate(terms)]
        )
        for name, terms in zip(workload.inputs, workload.terms, strict=True)
    ]
    by_class: list[list[Any]] = [[] for _ in range(CLASSES)]
    for at, (conditions, (certainty,)) in enumerate(zip(workload.conditions, workload.numbers, strict=True)):
        rule = rules.RuleSimple([dict(conditions).get(variable, -1) for variable in range(len(variables))])
        rule.score = certainty
        by_class[at % CLASSES].append(rule)
    base = rules.MasterRuleBase([rules.RuleBaseT1(variables, own) for own in by_class], allow_unknown=True)

    def batch(frame: pd.DataFrame) -> pd.DataFrame:
        answers = base.predict(frame[workload.inputs].to_numpy())
        return pd.DataFrame({"y": np.where(answers < 0, np.nan, answers)}, index=frame.index)

    return Runner(batch, lambda patient: base.predict(np.array([list(patient.values())]))[0])


def ferrifuzz(workload: Workload, resolution: int = 200) -> Runner:
    """For the Mamdani workload. The resolution is its own default."""
    import ferrifuzz as ff

    system = ff.FuzzySystem(
        resolution=resolution, implication={"minimum": "mamdani", "product": "larsen"}[workload.implication]
    )
    for name in (*workload.inputs, "y"):
        variable = ff.Variable(name, 0, 1)
        for at, term in enumerate(TRIANGLES):
            variable[f"t{at}"] = ff.mf.triangle(*term)
        (system.add_output if name == "y" else system.add_input)(variable)
    for rule in _mamdani_rules(workload):
        system += rule

    def batch(frame: pd.DataFrame) -> pd.DataFrame:
        columns = {name: frame[name].to_numpy() for name in workload.inputs}
        return pd.DataFrame(system.compute_batch(columns), index=frame.index)

    return Runner(batch, lambda patient: system(patient)["y"])


ENGINES = {"fuzzykb": fuzzykb, "pyfuzzylite": pyfuzzylite, "ex-fuzzy": ex_fuzzy}

"""The inference workloads as plain data, so that every engine, in any environment, builds the same ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

INPUTS = [f"x{at}" for at in range(8)]
TRIANGLES = [(peak - 0.25, peak, peak + 0.25) for peak in (0, 0.25, 0.5, 0.75, 1)]
CLASSES = 2


@dataclass(frozen=True)
class Workload:
    """A rule's conditions are (input, term) pairs. Its numbers: a constant, a certainty or slopes."""

    kind: str
    inputs: list[str]
    terms: list[list[tuple[float, ...]]]
    conditions: list[list[tuple[int, int]]]
    numbers: list[list[float]]
    implication: str = "minimum"


def triangles(kind: str, rules: int) -> Workload:
    """Eight inputs with five triangles each, and three random conditions a rule."""
    rng = np.random.default_rng(rules)
    drawn: dict[tuple[tuple[int, int], ...], None] = {}
    while len(drawn) < rules:
        drawn[
            tuple(
                zip(sorted(rng.choice(8, 3, False).tolist()), rng.integers(5, size=3).tolist(), strict=True)
            )
        ] = None
    numbers = rng.uniform(0.1, 1, (rules, 1)).round(3).tolist()
    return Workload(kind, INPUTS, [TRIANGLES] * 8, list(map(list, drawn)), numbers)


def first_order(rules: int, inputs: int) -> Workload:
    """One gaussian for each rule and input, and a linear formula for each rule, as ANFIS writes."""
    rng = np.random.default_rng(rules)
    terms = [
        list(map(tuple, rng.uniform((0, 0.2), (1, 0.5), (rules, 2)).round(3).tolist())) for _ in range(inputs)
    ]
    conditions = [[(at, rule) for at in range(inputs)] for rule in range(rules)]
    return Workload(
        "first order",
        INPUTS[:inputs],
        terms,
        conditions,
        rng.normal(size=(rules, inputs + 1)).round(3).tolist(),
    )


WORKLOADS = {
    "Sugeno, 20 rules": triangles("sugeno", 20),
    "Sugeno, 200 rules": triangles("sugeno", 200),
    "single winner, 20 rules": triangles("single winner", 20),
    "single winner, 200 rules": triangles("single winner", 200),
    "first-order gaussian, 3 rules on 4 inputs": first_order(3, 4),
    "first-order gaussian, 4 rules on 8 inputs": first_order(4, 8),
}


def patients(workload: Workload, count: int, blanks: float = 0.0) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    values = rng.random((len(workload.inputs), count))
    values[rng.random(values.shape) < blanks] = np.nan
    return pd.DataFrame(dict(zip(workload.inputs, values, strict=True)))

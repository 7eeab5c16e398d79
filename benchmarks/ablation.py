"""Each named search against the same pipeline with that part removed or made random.

python benchmarks/ablation.py [aci] [daco] [dfs] [swarms] [images] [genetic]

A search that stops by itself is set against rivals that wait longer, so that they get no fewer evaluations.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pandas as pd
from anchors import CORE, DATA, numeric_tables, print_heading, print_row, table
from made_up import CLASSES, NUMBERS, made_up
from sklearn.model_selection import KFold, StratifiedKFold

import fuzzykb
from fuzzykb.learners.aci import quality
from fuzzykb.learners.anfis import evolution, genetic
from fuzzykb.learners.common import colony
from fuzzykb.learners.daco import ant_miner
from fuzzykb.learners.selectors import coa, dfs, fitness, woa

Splits = list[tuple[pd.DataFrame, pd.DataFrame]]
# A made-up table has this many rows to learn from, and to test on.
LEARNED, TESTED = 600, 1500


class Arm(NamedTuple):
    title: str
    options: dict[str, Any]
    change: Callable[[], AbstractContextManager[Any]] = nullcontext


def folds(frame: pd.DataFrame, count: int, seeds: int = 1, numeric: bool = False) -> Splits:
    splitters = (
        (KFold if numeric else StratifiedKFold)(count, shuffle=True, random_state=s) for s in range(seeds)
    )
    return [(frame.iloc[a], frame.iloc[b]) for s in splitters for a, b in s.split(frame, frame.iloc[:, -1])]


def draws(name: str, inputs: int, count: int) -> Splits:
    frames = (made_up(name, inputs, LEARNED + TESTED, seed) for seed in range(count))
    return [(frame[:LEARNED], frame[LEARNED:]) for frame in frames]


def held_out(splits: Splits, arm: Arm) -> tuple[float, float]:
    """Accuracy, or for a number the RMSE as a share of its standard deviation; and the inputs used."""
    found = []
    for training, test in splits:
        target = training.columns[-1]
        is_number = training[target].nunique() > 10
        with arm.change():
            kb = fuzzykb.learn(training, target, **arm.options, **({} if is_number else {"cost_ratio": 1}))
        answers = kb.predict(test.drop(columns=target), guess=True).iloc[:, 0]
        if is_number:
            errors = answers.astype(float).fillna(training[target].mean()) - test[target]
            figure = np.sqrt((errors**2).mean()) / training[target].std()
        else:
            figure = (answers.astype(object).fillna("") == test[target]).mean()
        found.append((figure, len(kb.model.inputs)))
    return tuple(np.mean(found, axis=0))


def compare(arms: list[Arm], groups: dict[str, dict[str, Splits]], counted: tuple[Any, str] | None) -> None:
    """`counted` names the function that scores candidates, which are its last argument."""
    print_heading("table", *(arm.title for arm in arms))
    spent, inputs = np.zeros(len(arms)), []
    for group, tables in groups.items():
        rows = []
        for name, splits in tables.items():
            found = []
            for at, arm in enumerate(arms):
                with counting(counted, spent[at : at + 1]):
                    found.append(held_out(splits, arm))
            rows.append([figure for figure, _ in found])
            inputs.append([count for _, count in found])
            print_row(name, *rows[-1])
        print_row(f"**{group}**", *(f"**{mean:.3f}**" for mean in np.mean(rows, axis=0)))
    print_row("inputs in the file", *(f"{mean:.1f}" for mean in np.mean(inputs, axis=0)))
    if counted:
        fits = sum(len(splits) for tables in groups.values() for splits in tables.values())
        print_row("evaluations a fit", *(f"{total / fits:,.0f}" for total in spent))


@contextmanager
def counting(counted: tuple[Any, str] | None, total: np.ndarray) -> Iterator[None]:
    if counted is None:
        yield
        return
    scorer = getattr(*counted)

    def wrapped(*arguments: Any) -> Any:
        total[0] += len(arguments[-1])
        return scorer(*arguments)

    with mock.patch.object(*counted, wrapped):
        yield


def class_tables(seeds: int, count: int) -> dict[str, dict[str, Splits]]:
    joint = {
        f"{name}, {inputs} inputs": draws(name, inputs, count) for inputs in (30, 100) for name in CLASSES
    }
    return {"core tables": {name: folds(table(name), 10, seeds) for name in CORE}, "made-up tables": joint}


def random_rules(owners: np.ndarray, count: int, width: int, rng: np.random.Generator) -> np.ndarray:
    blank = len(owners) - 1
    rules = rng.integers(blank, size=(count, width))
    repeats = np.tril(owners[rules][:, :, None] == owners[rules][:, None], -1).any(axis=2)
    rules[repeats | (np.arange(width) > rng.integers(width, size=(count, 1)))] = blank
    return np.sort(rules, axis=1)


def aci() -> None:
    def guessed(self: colony.Colony, rules: Any, draw: Any) -> np.ndarray:
        count = rules if isinstance(rules, int) else len(rules)
        return random_rules(self.candidates.owners, count, self.max_conditions, self.rng)

    def no_rules(self: colony.Colony, *given: Any) -> np.ndarray:
        return np.empty((0, self.max_conditions), int)

    waiting = {"method": "aci", "patience": 4}
    arms = [
        Arm("`aci`", {"method": "aci"}),
        Arm("no pheromone", {**waiting, "deposit": 0}),
        Arm(
            "random rules",
            waiting,
            lambda: mock.patch.multiple(colony.Colony, _change=guessed, _scouted=guessed),
        ),
        Arm("no colony", waiting, lambda: mock.patch.object(colony.Colony, "search", no_rules)),
    ]
    compare(arms, class_tables(3, 8), (quality, "firings"))


def daco() -> None:
    def guessed(
        left: Any, owners: np.ndarray, draw: Any, rng: np.random.Generator, options: Any
    ) -> np.ndarray:
        return random_rules(owners, options.ants, options.max_conditions, rng)

    waiting = {"method": "daco", "patience": 4}
    arms = [
        Arm("`daco`", {"method": "daco"}),
        Arm("no pheromone", waiting, lambda: mock.patch.object(ant_miner, "_DEPOSIT", 0.0)),
        Arm("random rules", waiting, lambda: mock.patch.object(ant_miner, "construct", guessed)),
    ]
    compare(arms, class_tables(3, 8), (ant_miner.Uncovered, "quality"))


def density() -> None:
    def shuffled(task: Any) -> np.ndarray:
        return task.rng.random(len(task.data.inputs))

    selecting = {"method": "daco", "select": "dfs"}
    arms = [
        Arm("`daco --select dfs`", selecting),
        Arm("random ranking", selecting, lambda: mock.patch.object(dfs, "overlaps", shuffled)),
        Arm("`daco`", {"method": "daco"}),
    ]
    joint = {f"{name}, 100 inputs": draws(name, 100, 5) for name in CLASSES}
    core = {name: folds(table(name), 10, 3) for name in CORE}
    compare(arms, {"core tables": core, "made-up tables": joint}, None)


def swarm_arms() -> list[Arm]:
    def anywhere(
        leaders: np.ndarray, positions: np.ndarray, done: float, rng: np.random.Generator
    ) -> np.ndarray:
        return rng.random(positions.shape)

    return [
        *(Arm(f"`{s.TITLE.lower()}`", {"method": "anfis", "select": s.TITLE.lower()}) for s in (coa, woa)),
        Arm(
            "random moves",
            {"method": "anfis", "select": "woa"},
            lambda: mock.patch.object(woa, "move", anywhere),
        ),
    ]


def swarms() -> None:
    """`anfis` follows, since it uses every input that it is given."""
    joint = {f"{name}, 100 inputs": draws(name, 100, 4) for name in (*CLASSES, "differences")}
    core = {name: folds(table(name), 10, 2) for name in CORE}
    compare(swarm_arms(), {"core tables": core, "made-up tables": joint}, None)


def images() -> None:
    """Among 1,920 features, where one agent starts from a greedy choice. It needs the extra `images`."""

    def ungreedy() -> AbstractContextManager[Any]:
        return mock.patch.object(fitness.RidgeWrapper, "greedy", lambda self: np.arange(self.count) < 1)

    tables = {name: fuzzykb.read_table(DATA / "images" / name) for name in ("chest-xray", "brain-mri")}
    arms = [*swarm_arms(), Arm("`woa`, no greedy start", {"method": "anfis", "select": "woa"}, ungreedy)]
    compare(arms, {"images": {name: folds(frame, 3) for name, frame in tables.items()}}, None)


def genes() -> None:
    @contextmanager
    def guessing() -> Iterator[None]:
        def evolve(cost: Any, first: np.ndarray, *rest: Any) -> np.ndarray:
            def fresh(genes: np.ndarray, costs: np.ndarray, finest: float, rng: Any) -> np.ndarray:
                return cost.__self__.random(len(offspring(genes, costs, finest, rng)), rng)

            with mock.patch.object(evolution, "offspring", fresh):
                return evolution.evolve(cost, first, *rest)

        offspring = evolution.offspring
        with mock.patch.object(genetic, "evolve", evolve):
            yield

    arms = [
        Arm("`anfis-ga`", {"method": "anfis-ga"}),
        Arm("random chromosomes", {"method": "anfis-ga", "patience": 30}, guessing),
        Arm("`anfis`", {"method": "anfis"}),
    ]
    real = {name: folds(frame, 5, 3, numeric=True) for name, frame in numeric_tables().items()}
    joint = {name: draws(name, 30, 10) for name in NUMBERS}
    compare(arms, {"real tables": real, "made-up tables": joint}, (genetic.Premises, "_cost"))


if __name__ == "__main__":
    parts = {"aci": aci, "daco": daco, "dfs": density, "swarms": swarms, "images": images, "genetic": genes}
    for wanted in sys.argv[1:] or parts:
        parts[wanted]()

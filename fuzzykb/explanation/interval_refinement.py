"""What holds between the values that a sweep tried: proved by the engine's bounds, or cut finer."""

import math
from collections.abc import Sequence

import numpy as np

from fuzzykb.engine import Engine
from fuzzykb.explanation.sweeps import Sweep, ceilings_for, is_unsettled, results_of, try_values, varied
from fuzzykb.model.cells import Floats, Reading, State
from fuzzykb.program.intervals import slack

# The work has a fixed allowance, so a patient always gets the same explanation.
_MOST_ROUNDS, _ALL_STRETCHES, _STRETCHES_PER_ROUND = 14, 3_000, 600
# A turn at no round number is placed to this many more decimals than the file's limits have.
_FINER = 2


def prove(engine: Engine, readings: Sequence[Reading], sweeps: list[Sweep], nearest: bool) -> None:
    """Fill in each sweep's `between`. With `nearest`, only as far as the patient's nearest other answer."""
    sweeps, left = [one for one in sweeps if not one.variable.categories], _ALL_STRETCHES
    for one in sweeps:
        one.thin(readings[one.at][0])
    for rounds in range(_MOST_ROUNDS + 1):
        left -= _bound(engine, readings, sweeps)
        if rounds == _MOST_ROUNDS or left <= 0:
            return
        doubts = [_doubts(one, readings[one.at][0] if nearest else math.nan) for one in sweeps]
        if engine.model.outputs[
            -1
        ].formula:  # its value moves all through a stretch, so no cut would prove one
            doubts = [
                [at for at in places if _turns(one, at)] for one, places in zip(sweeps, doubts, strict=True)
            ]
        most = max(3, _STRETCHES_PER_ROUND // (10 * max(1, sum(map(bool, doubts)))))
        cuts = [
            one.untried(np.concatenate([[], *(_cuts(*one.stretch(at)) for at in places[:most])]))
            for one, places in zip(sweeps, doubts, strict=True)
        ]
        if not any(map(len, cuts)):
            return
        try_values(engine, readings, sweeps, cuts)


def _bound(engine: Engine, readings: Sequence[Reading], sweeps: list[Sweep]) -> int:
    """Run each new stretch as a censored cell is run, and say how many there were."""
    new = [(one, s) for one in sweeps for s in map(one.stretch, one.gaps) if s not in one.between]
    if not new:
        return 0
    positions, (low, high) = np.array([one.at for one, _ in new]), np.array([s for _, s in new]).T
    # The ends were tried on their own, and a value that misses one by rounding counts as on it.
    low, high = (
        low + np.minimum(_margin(low), (high - low) / 4),
        high - np.minimum(_margin(high), (high - low) / 4),
    )
    columns = varied(readings, positions, low, State.AT_LEAST)
    ceilings = ceilings_for(readings, len(new))
    ceilings[positions, np.arange(len(new))] = high
    outcome = engine.run(columns, len(new), ceilings)[-1]
    results = results_of(outcome.answer, outcome.status)
    for (one, stretch), result, status in zip(new, results.tolist(), outcome.status.tolist(), strict=True):
        # Bounds that leave the answer open prove nothing: single values may still have one.
        one.between[stretch] = None if is_unsettled(result) else (result, status)
        # Bounds never close over a jump, as of a rounded formula. Ends that agree but for rounding do.
        if one.between[stretch] is None and _is_sliver(*stretch):
            at = int(one.values.searchsorted(stretch[0]))
            first, second = one.results[at : at + 2].tolist()
            if first == second and not is_unsettled(first):
                one.between[stretch] = first, int(one.statuses[at : at + 2].max())
    return len(new)


def _turns(one: Sweep, at: int) -> bool:
    first, second = results_of(one.answers[at : at + 2], one.statuses[at : at + 2])
    return bool(first != second)


def _margin(values: Floats) -> Floats:
    return np.asarray(10 * slack(values))


def _is_sliver(low: float, high: float) -> bool:
    return bool(high - low <= 10 * _margin(np.array(high)))


def _doubts(one: Sweep, value: float) -> list[int]:
    """The stretches worth cutting: turns first, then the nearest to `value`, or without one the widest."""
    results, found = one.results, []
    reach = math.inf if math.isnan(value) or (at := one.nearest_other(value)) is None else one.away(at, value)
    for at in one.gaps:
        if one.proof(at) or is_unsettled(results[at : at + 2]).all():
            continue
        (low, high), turns = one.stretch(at), results[at] != results[at + 1]
        finest = 1.5 * 10.0 ** -(one.decimals + _FINER) if turns else 0.0
        distance = low - high if math.isnan(value) else min(abs(low - value), abs(high - value))
        if high - low > finest and not _is_sliver(low, high) and distance < reach:
            found.append((not turns, distance, at))
    return [at for *_, at in sorted(found)]


def _cuts(low: float, high: float) -> Floats:
    """Up to ten of the roundest numbers between two, so that a limit such as 4.2 is met exactly."""
    decimals = -math.floor(math.log10((high - low) / 1.01))
    step = 10.0**-decimals
    cuts = (np.arange(math.floor(low / step), math.ceil(high / step) + 1) * step).round(decimals)
    return np.asarray(cuts[(low < cuts) & (cuts < high)], float)

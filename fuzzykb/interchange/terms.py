"""A foreign term as one of our shapes, or as a Sugeno formula."""

import math
from collections.abc import Sequence

from fuzzykb.interchange.draft import DraftVariable, Refusal
from fuzzykb.interchange.vocabulary import FLL_SHAPES, Shapes
from fuzzykb.language.terms import shape_problem
from fuzzykb.model import Call, Formula, Number, Ref, Term
from fuzzykb.model.variables import SHAPES

# The degrees at the corners of each straight-edged shape.
_OUTLINES = {"triangle": (0, 1, 0), "trapezoid": (0, 1, 1, 0), "rises": (0, 1), "falls": (1, 0)}


def shaped(word: str, numbers: Sequence[float], shapes: Shapes, line: int) -> Term | Refusal:
    """FuzzyLite takes one more number as the term's height. Old MATLAB files pad the numbers out to four."""
    entry = next((entry for name, entry in shapes.items() if name.lower() == word.lower()), None)
    if entry is None:
        return Refusal(line, f'The shape "{word}" is not supported.')
    shape, order = entry
    order = order or tuple(range(len(numbers) // 2 * 2))
    count = max(order, default=1) + 1
    spare = list(numbers[count:])
    has_height = shapes is FLL_SHAPES and len(spare) == 1
    if len(numbers) < count or (any(spare) and not has_height):
        return Refusal(line, f"{word} takes {count} numbers, and this term has {len(numbers)}.")
    term = checked(shape, [numbers[at] for at in order], line)
    if isinstance(term, Refusal) or not has_height or spare[0] == 1:
        return term
    if term.shape == "points":
        values, degrees = term.parameters[::2], term.parameters[1::2]
    else:
        values, degrees = term.parameters, _OUTLINES.get(term.shape, ())
    if len(set(values)) != len(degrees):
        return Refusal(line, "A height other than 1 is not supported on a curve or a vertical edge.")
    return checked(
        "points", [n for x, y in zip(values, degrees, strict=True) for n in (x, y * spare[0])], line
    )


def checked(shape: str, numbers: Sequence[float], line: int) -> Term | Refusal:
    """The plainest of our terms that has this outline."""
    shape, numbers = _from_points(numbers) if shape == "points" else _plainer(shape, list(numbers))
    if not all(map(math.isfinite, numbers)):
        return Refusal(line, "This term has a number that is not finite.")
    term = Term("", shape, tuple(numbers))
    problem = shape_problem(term, shape == "points")
    return Refusal(line, f"This term can't be used. {problem}") if problem else term


def _plainer(shape: str, numbers: list[float]) -> tuple[str, list[float]]:
    if shape == "ramp":
        return "rises" if numbers[0] < numbers[1] else "falls", sorted(numbers)
    if shape in ("triangle", "trapezoid"):
        if len(set(numbers)) == 1:
            return "singleton", numbers[:1]
        if numbers[0] == -math.inf:
            return "falls", numbers[-2:]
        if numbers[-1] == math.inf:
            return "rises", numbers[:2]
    # Training may leave a width negative, and only its size counts.
    named = zip(SHAPES[shape], numbers, strict=True)
    signless = shape in ("gaussian", "two_gaussians", "bell")
    return shape, [abs(n) if signless and name.endswith(("sigma", "width")) else n for name, n in named]


def _from_points(numbers: Sequence[float]) -> tuple[str, list[float]]:
    points = list(dict.fromkeys(zip(numbers[::2], numbers[1::2], strict=True)))
    if len({degree for _, degree in points}) == 1:
        return "points", [points[0][0], points[0][1], max(points[-1][0], points[0][0] + 1), points[0][1]]
    values, degrees = [value for value, _ in points], [degree for _, degree in points]
    if values != sorted(values):
        return "points", list(numbers)
    # Two points at one value make a step, and both jFuzzyLogic and FuzzyLite give the first one's degree on it.
    for at in range(1, len(values)):
        if values[at] <= values[at - 1]:
            values[at] = values[at - 1] + max(abs(values[at - 1]), 1) * 1e-12
    # A point on a level stretch bends nothing.
    around = [degrees[0], *degrees, degrees[-1]]
    bends = [at for at in range(len(values)) if len(set(around[at : at + 3])) > 1]
    outline = tuple(degrees[at] for at in bends)
    if shape := next((name for name, known in _OUTLINES.items() if known == outline), None):
        return shape, [values[at] for at in bends]
    return "points", [number for at in bends for number in (values[at], degrees[at])]


def linear(numbers: Sequence[float], inputs: Sequence[DraftVariable], line: int) -> Formula | Refusal:
    """A slope for each input, then a constant, which may be left out."""
    if not numbers or len(numbers) - len(inputs) not in (0, 1) or not all(map(math.isfinite, numbers)):
        return Refusal(line, f"This term needs {len(inputs) + 1} finite numbers, and has {len(numbers)}.")
    parts: list[Formula] = [
        Call("*", (Number(slope), Ref(variable.key)))
        for slope, variable in zip(numbers, inputs, strict=False)
        if slope
    ]
    parts += [Number(constant) for constant in numbers[len(inputs) :] if constant]
    return Call("+", tuple(parts)) if parts[1:] else parts[0] if parts else Number(0.0)


def sugeno_or_shaped(
    word: str, numbers: Sequence[float], shapes: Shapes, inputs: Sequence[DraftVariable], line: int
) -> Term | Formula | Refusal:
    if word.lower() in ("constant", "linear"):
        return linear(numbers, inputs if word.lower() == "linear" else (), line)
    return shaped(word, numbers, shapes, line)

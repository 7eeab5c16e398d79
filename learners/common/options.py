"""A method's options, declared once for the command line, Python and scikit-learn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from fuzzykb.errors import OptionError
from fuzzykb.model import Label
from fuzzykb.model.names import show, suggest


@dataclass(frozen=True)
class Spec:
    """`kind` is int, float, bool, str, or tuple for column names. A number lies from `least` to `most`.

    `published` takes the place of the default under `as_published`.
    """

    help: str
    kind: type
    least: float = 1
    most: float = math.inf
    published: Any = None


def option(
    default: Any, help: str, kind: type = int, least: float = 1, most: float = math.inf, published: Any = None
) -> Any:
    return field(default=default, metadata={"spec": Spec(help, kind, least, most, published)})


@dataclass(frozen=True, kw_only=True)
class PaperOptions:
    """Those of every method and selector that comes from a paper."""

    as_published: bool = option(False, "Run the paper's own pipeline and settings.", bool)


@dataclass(frozen=True, kw_only=True)
class SharedOptions:
    """Those of every method."""

    positive: Label | None = option(None, "The class that counts as positive.", str)  # noqa: RUF009
    cost_ratio: float | None = option(
        None, "The false alarms that a missed positive costs. 1 gives the likeliest class.", float, 1e-6, 1e6
    )
    learn_blanks: Sequence[str] = option((), "Learn from whether this column is blank.", tuple)


@dataclass(frozen=True, kw_only=True)
class WeighingOptions(SharedOptions, PaperOptions):
    """Those of every method without probabilities, which weighs patients where another sets a threshold."""

    balanced: bool = option(False, "Count every class alike, however rare it is.", bool)


def specs_of(options: Any) -> dict[str, tuple[Spec, Any]]:
    """Each option of an `Options` class, with its default."""
    return {entry.name: (entry.metadata["spec"], entry.default) for entry in fields(options)}


def make_options(options: Any, method: str, given: Mapping[str, Any]) -> Any:
    """An `Options` from checked values. None leaves an option at its default."""
    specs, checked = specs_of(options), {}
    for name, value in given.items():
        if name not in specs:
            raise OptionError(f"{method} has no option {name}. {suggest(name, specs, 'Its options are')}")
        if value is not None:
            checked[name] = _checked(name, value, specs[name][0])
    if checked.get("as_published"):
        checked = {n: s.published for n, (s, _) in specs.items() if s.published is not None} | checked
    return options(**checked)


def _checked(name: str, value: Any, spec: Spec) -> Any:
    if spec.kind is str:
        return value
    if spec.kind is tuple:
        return (value,) if isinstance(value, str) else tuple(value)
    if spec.kind is bool:
        if value not in (True, False):
            raise OptionError(f"{name} must be True or False, not {value!r}.")
        return bool(value)
    is_number = isinstance(value, Integral if spec.kind is int else Real)
    if not (is_number and spec.least <= float(value) <= spec.most):
        noun = "a whole number" if spec.kind is int else "a number"
        upper = "or more" if spec.most == math.inf else f"to {show(spec.most)}"
        raise OptionError(f"{name} must be {noun}, {show(spec.least)} {upper}, not {value!r}.")
    return spec.kind(value)

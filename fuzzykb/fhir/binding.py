"""Where in a health record each of a rule file's inputs is found."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from fuzzykb.model import Input, Label, RuleBase
from fuzzykb.model.cells import CategoryFinder
from fuzzykb.model.timing import Duration
from fuzzykb.units import find_substance, substance_of
from fuzzykb.units.catalogue import letters_of

# A record goes back decades, so an input without `valid for` can't keep its last value for ever.
VALID_BY_DEFAULT = Duration(365, "day")
OXYGEN_FLOW, INSPIRED_OXYGEN = "oxygen_flow", "FiO2"

PRESSURE_PANELS = ("85354-9", "55284-4", "35094-2")
SYSTOLIC_AND_DIASTOLIC, MEAN_PRESSURE = ("8480-6", "8462-4"), "8478-0"

_BIRTH_DATE_CODE = "21112-8"
_BIRTH_DATE_NAMES = ("born", "birthdate", "dateofbirth", "dob")


class Source(Enum):
    AGE = auto()
    BIRTH_DATE = auto()
    TODAY = auto()
    SEX = auto()
    OXYGEN_THERAPY = auto()
    CODES = auto()


class Binding(NamedTuple):
    """`loinc` are the codes of its Observations. Older ones than `reach` seconds can't change an answer."""

    variable: Input
    source: Source
    loinc: tuple[str, ...]
    reach: float
    categories: CategoryFinder

    def category(self, *spellings: Label) -> Label | None:
        """The one category that some of these name."""
        found = {self.categories.find(spelling) for spelling in spellings} - {None}
        return self.variable.categories[found.pop() or 0].label if len(found) == 1 else None

    @property
    def condition_codes(self) -> list[tuple[str, str]]:
        return [(system, code) for system, code in self.variable.codes if system != "loinc"]


class Bindings:
    """`unbound` holds the inputs that no record can give."""

    def __init__(self, model: RuleBase) -> None:
        self.model, self.bound = model, list(_bindings(model))
        names = {binding.variable.name for binding in self.bound}
        self.unbound = [v for v in model.inputs if v.name not in names and not v.window]
        self.conditions = [binding for binding in self.bound if binding.condition_codes]
        self.by_loinc: dict[str, list[Binding]] = {}
        for binding in self.bound:
            for code in binding.loinc:
                self.by_loinc.setdefault(code, []).append(binding)


def _bindings(model: RuleBase) -> Iterator[Binding]:
    inputs = [variable for variable in model.inputs if not variable.window]
    claims = Counter(substance_of(variable) for variable in inputs if not variable.codes)
    for variable in inputs:
        finder = CategoryFinder(variable.categories)
        if found := _source_of(variable, finder, is_shared=claims[substance_of(variable)] > 1):
            windows = [v.window for v in model.inputs if v.window and v.window.source == variable.name]
            reach = (variable.valid_for or VALID_BY_DEFAULT).seconds
            reach += max((window.duration.seconds for window in windows), default=0)
            yield Binding(variable, *found, reach, finder)


def _source_of(
    variable: Input, categories: CategoryFinder, is_shared: bool
) -> tuple[Source, tuple[str, ...]] | None:
    name, substance = letters_of(variable.name), substance_of(variable)
    own = tuple(code for system, code in variable.codes if system == "loinc")
    if variable.is_date and (_BIRTH_DATE_CODE in own or (not own and name in _BIRTH_DATE_NAMES)):
        return Source.BIRTH_DATE, ()
    if variable.codes:
        return Source.CODES, own
    if variable.is_date:
        return (Source.TODAY, ()) if name in ("today", "date") else None
    if variable.categories:
        if name in ("sex", "gender") and any(categories.find(word) is not None for word in ("female", "f")):
            return Source.SEX, ()
        if {categories.find("air"), categories.find("oxygen")} == set(range(len(variable.categories))):
            entries = filter(None, map(find_substance, (OXYGEN_FLOW, INSPIRED_OXYGEN)))
            return Source.OXYGEN_THERAPY, tuple(code for entry in entries for code in entry.loinc)
        return None
    if substance is None:
        return (Source.AGE, ()) if name == "age" and not variable.unit else None
    # The latest result is not both `creatinine` and `creatinine_before`.
    if is_shared and name not in map(letters_of, (substance.name, *substance.other_names)):
        return None
    if substance.name == "age":
        return Source.AGE, ()
    return (Source.CODES, substance.loinc) if substance.loinc else None

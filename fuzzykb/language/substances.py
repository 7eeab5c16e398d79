"""Reading `substance` statements, and the `measures` clause of an input."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.model import Input
from fuzzykb.model.names import listed
from fuzzykb.units import Equivalence, Substance, catalogue, conversion, find_substance
from fuzzykb.units.catalogue import has_check_digit, letters_of
from fuzzykb.units.conversions import suits, units_for

MOST_EQUIVALENCES = 50


def read_substance(scope: Scope, statement: Branch) -> None:
    keyword, name, *clauses = parts_of(statement)
    substance = Substance(text_of(name), line=keyword.line)
    for clause in clauses:
        if clause.data == "loinc":
            substance = replace(substance, loinc=substance.loinc + read_loinc_codes(scope, clause))
        elif len(substance.equivalences) == MOST_EQUIVALENCES:
            scope.complain(clause, f"This is over the limit of {MOST_EQUIVALENCES} conversions.")
            break
        elif equivalence := _read_equivalence(scope, clause, substance):
            substance = replace(substance, equivalences=(*substance.equivalences, equivalence))
    if scope.is_first(name, "substance", letters_of(substance.name), f'The substance "{substance.name}"'):
        scope.substances[letters_of(substance.name)] = substance


def read_loinc_codes(scope: Scope, clause: Branch) -> tuple[str, ...]:
    codes = parts_of(clause)[1:]
    for code in codes:
        if not re.fullmatch(r"[0-9]{1,7}-[0-9]", text_of(code)):
            scope.complain(code, 'A LOINC code is a number, a hyphen and a check digit, as in "2345-7".')
        elif not has_check_digit(text_of(code)):
            scope.complain(
                code, "The last digit of this LOINC code doesn't fit the others. Check for a typo."
            )
    return tuple(map(text_of, codes))


def _read_equivalence(scope: Scope, clause: Branch, earlier: Substance) -> Equivalence | None:
    amounts = [parts_of(part) for part in parts_of(clause) if getattr(part, "data", None) == "amount"]
    numbers, units = [scope.number(number) for number, _ in amounts], [text_of(unit) for _, unit in amounts]
    pairs = tuple(zip(numbers[::2], numbers[1::2], strict=True))
    (x0, y0), (x1, y1) = [(0.0, 0.0), *pairs][-2:]
    if units[2:] not in ([], units[:2]):
        scope.complain(clause, f'Give the second pair in "{units[0]}" and "{units[1]}" too, in that order.')
    elif x0 == x1 or not 1e-30 < (y1 - y0) / (x1 - x0) < 1e30:
        scope.complain(clause, "More in one unit must be more in the other. Check these numbers.")
    elif conversion(units[0], units[1], earlier):
        scope.complain(clause, f"{units[0]} and {units[1]} convert without this line. Leave it out.")
    else:
        return Equivalence((units[0], units[1]), pairs)
    return None


def with_substance(scope: Scope, variable: Input, clause: Branch) -> Input:
    """A file's own substance comes before the catalogue's."""
    name = parts_of(clause)[1]
    substance = scope.substances.get(letters_of(text_of(name))) or find_substance(text_of(name))
    if substance is None:
        options = [entry.name for entry in (*scope.substances.values(), *catalogue())]
        message = f'"{text_of(name)}" is not in the catalogue, and no "substance" statement declares it.'
        scope.unknown(name, message, options, "The catalogue has")
        return variable
    if (units := units_for(substance)) and not (variable.unit and suits(variable.unit, substance)):
        scope.complain(clause, f"An input that measures {substance.name} needs a unit such as {_any(units)}.")
    return replace(variable, measures=substance)


def _any(units: Sequence[str]) -> str:
    return listed([f'"{unit}"' for unit in units], "or")

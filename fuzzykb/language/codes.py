"""Reading the codes by which a health record knows an input."""

import re
from dataclasses import replace
from typing import Any

from fuzzykb.language.scope import Scope, parts_of
from fuzzykb.language.substances import read_loinc_codes
from fuzzykb.language.tokens import Branch, text_of
from fuzzykb.model import Input
from fuzzykb.model.cells import CategoryFinder

_FORMS = {
    "snomed": (r"[1-9][0-9]{5,17}", 'A SNOMED CT code is 6 to 18 digits, as in "44054006".'),
    "icd10": (r"[A-Z][0-9][0-9A-Z](\.[0-9A-Z]{1,4})?", 'An ICD-10 code is written as in "E11" or "I50.9".'),
}


def with_codes(scope: Scope, variable: Input, clauses: dict[str, Branch]) -> Input:
    codes = (
        [("loinc", code) for code in read_loinc_codes(scope, clauses["loinc"])] if "loinc" in clauses else []
    )
    systems = [system for system in _FORMS if system in clauses]
    for system in systems:
        form, advice = _FORMS[system]
        if not _is_yes_or_no(variable):
            scope.complain(
                clauses[system], 'Only an input that is "one of yes, no" can stand for a condition.'
            )
        for code in parts_of(clauses[system])[1:]:
            if not re.fullmatch(form, text_of(code)):
                scope.complain(code, advice)
            codes.append((system, text_of(code)))
    meanings: dict[str, Any] = {}
    for word in ("unrecorded", "resolved"):
        if word in clauses and systems:
            meanings[word] = scope.category(variable, parts_of(clauses[word])[1])
        elif word in clauses:
            scope.complain(clauses[word], 'Say which condition this is, with "snomed" or "icd10".')
    return replace(variable, codes=tuple(codes), **meanings)


def _is_yes_or_no(variable: Input) -> bool:
    finder = CategoryFinder(variable.categories)
    return len(variable.categories) == 2 and {finder.find("yes"), finder.find("no")} == {0, 1}

"""`predict` and `explain` for a patient, a list of patients or a Bundle."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.errors import FuzzyKBError
from fuzzykb.fhir.bundles import is_resource
from fuzzykb.fhir.elements import Json, quoted
from fuzzykb.model.names import name_key
from fuzzykb.service.errors import Refusal, pointer
from fuzzykb.service.requests import Call

MOST_PREDICTED, MOST_EXPLAINED = 10_000, 100
LONGEST_TEXT = 1000

_CELL_TYPES = frozenset({int, float, str, bool, type(None)})
Answer = Callable[..., Json]
_FLAGS = ("guess", "bounds")


class Rest:
    """`as_of` is the time of answers from a record, where a request names none."""

    def __init__(self, knowledge: KnowledgeBase, as_of: str | None) -> None:
        self._knowledge, self._as_of, self._file = knowledge, as_of, knowledge.identity._asdict()
        self._names = frozenset(variable.name for variable in knowledge.model.inputs)
        knowledge.predict_one({})  # compiles now, and not while others wait

    def predict(self, call: Call) -> Json | list[Json]:
        return self._answer(call, self._predicted, (*_FLAGS, "as_of", "patient"), MOST_PREDICTED)

    def explain(self, call: Call) -> Json | list[Json]:
        return self._answer(call, self._explained, ("as_of", "patient"), MOST_EXPLAINED)

    def _predicted(self, patient: Any, guess: bool = False, bounds: bool = False) -> Json:
        row = self._knowledge.predict_one(patient, guess=guess, bounds=bounds)
        row.setdefault("file", self._file)
        return row

    def _explained(self, patient: Any) -> Json:
        return self._knowledge.explain(patient).to_dict()

    def _answer(self, call: Call, answer: Answer, names: tuple[str, ...], most: int) -> Json | list[Json]:
        options, body = call.options(names) if call.query else {}, call.json()
        if options:
            flags = {name: _is_true(name, options.pop(name)) for name in _FLAGS if name in options}
            answer = partial(answer, **flags)
        if is_resource(body):
            reply = self._from_record(body, answer, options)
        elif options:
            raise Refusal("bad_query", f"{min(options)} goes with a Bundle.", f"?{min(options)}")
        elif type(body) is list:
            return self._from_list(call, body, answer, most)
        else:
            reply = self._from_cells(body, answer, "")
            call.refuse_repeated_keys(len(body), is_list=False)
        call.audit["status"] = reply["status"]
        return reply

    def _from_list(self, call: Call, patients: list[Any], answer: Answer, most: int) -> list[Json]:
        if len(patients) > most:
            raise Refusal("too_large", f"a list may have {most:,} patients here.")
        replies = [self._from_cells(patient, answer, f"/{at}") for at, patient in enumerate(patients)]
        call.refuse_repeated_keys(sum(map(len, patients)), is_list=True)
        call.audit["statuses"] = Counter(reply["status"] for reply in replies)
        return replies

    def _from_record(self, bundle: Json, answer: Answer, options: dict[str, str]) -> Json:
        records = self._knowledge.records(bundle, options.get("as_of", self._as_of))
        record = records.one(options.get("patient"))
        about = {"patient": record.patient, "as_of": records.as_of.text, "notes": records.notes}
        return {"record": about, **answer(record.living())}

    def _from_cells(self, patient: Any, answer: Answer, place: str) -> Json:
        if type(patient) is not dict:
            raise Refusal(
                "bad_value", "a patient is an object, with a value for each input that is known.", place
            )
        # Matching names that are not exact takes time. Each input may also have a unit under a name of its own.
        is_exact = patient.keys() <= self._names
        if not is_exact and (len(patient) > 2 * len(self._names) or max(map(len, patient)) > LONGEST_TEXT):
            self._check_names(patient, place)
        for name, cell in patient.items():
            if type(cell) not in _CELL_TYPES or (type(cell) is str and len(cell) > LONGEST_TEXT):
                message = 'a value is a number, a short text such as "7.8 mmol/L", true, false or null.'
                raise Refusal("bad_value", message, place + pointer(name))
        try:
            return answer(patient)
        except FuzzyKBError as error:
            self._check_names(patient, place)
            raise Refusal.of(error, place + self._faulty(patient)) from None

    def _check_names(self, patient: Json, place: str) -> None:
        """Refuse the first name that is no input's, or that is a second spelling of one."""
        seen = set()
        for name in patient:
            try:
                cells = self._knowledge.cells_of({name[:LONGEST_TEXT]: "1"})
            except FuzzyKBError as error:
                message = str(error).replace(self._knowledge.name, "these rules")
                raise Refusal("unknown_input", message, place + pointer(quoted(name))) from None
            found = tuple(cell is not None for cell in cells)
            if found in seen:
                raise Refusal(
                    "repeated_input", f"{quoted(name)} is given twice.", place + pointer(quoted(name))
                )
            seen.add(found)

    def _faulty(self, patient: Json) -> str:
        """The step to the value that is refused on its own, if there is one."""
        for name, cell in patient.items():
            try:
                self._knowledge.predict_one({name: cell})
            except FuzzyKBError:
                return pointer(name)
        return ""


def _is_true(name: str, text: str) -> bool:
    if name_key(text) not in ("true", "false"):
        raise Refusal("bad_query", f"{name} is true or false.", f"?{name}")
    return name_key(text) == "true"

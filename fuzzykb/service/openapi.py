"""An OpenAPI 3.1 description, made from each file's inputs and outputs."""

from collections.abc import Mapping
from importlib.metadata import version

from fuzzykb.api.columns import result_columns
from fuzzykb.api.knowledge_base import KnowledgeBase
from fuzzykb.engine.bounds import bound_names
from fuzzykb.fhir.elements import Json
from fuzzykb.model import Input, Status
from fuzzykb.model.names import show, span_words
from fuzzykb.model.variables import URGENCIES
from fuzzykb.service.errors import STATUSES
from fuzzykb.service.hooks import HOOK, Hook
from fuzzykb.service.rest import LONGEST_TEXT, MOST_EXPLAINED, MOST_PREDICTED
from fuzzykb.service.settings import Settings

_TEXT, _TEXT_OR_NULL = {"type": "string"}, {"type": ["string", "null"]}
_NAME = {"type": "string", "minLength": 1}
_STATUS = {"enum": [status.word for status in Status]}
_OPTIONS: dict[str, tuple[Json, str]] = {
    "guess": ({"type": "boolean"}, "Give the best estimate where an answer would be withheld."),
    "bounds": ({"type": "boolean"}, "Add the least and the greatest that each number could be."),
    "as_of": ({"type": "string", "format": "date-time"}, "For a record: the time of the answer."),
    "patient": (_TEXT, "For a Bundle with several patients: the id of one."),
}


def openapi(settings: Settings, hooks: Mapping[str, Hook]) -> Json:
    paths: Json = {
        "/health": {
            "get": {**_operation("Whether the service is up", _object(status=_TEXT)), "security": []}
        },
        "/rules": {"get": _operation("The files that are served", _object(rules=_list(_ref("File"))))},
        "/cds-services": {
            "get": _operation("CDS Hooks discovery", _object(services=_list({"type": "object"})))
        },
    }
    schemas = _shared_schemas()
    for name, knowledge in settings.files.items():
        schemas |= {f"{name}.Patient": _patient(knowledge), f"{name}.Answer": _answer(knowledge)}
        paths |= _paths(name, knowledge)
        if name in hooks:
            request, summary = _hook_request(hooks[name]), f"A CDS Hooks card from {name}"
            paths[f"/cds-services/{name}"] = {"post": _operation(summary, _ref("Cards"), request, "as_of")}
    document = {
        "openapi": "3.1.0",
        "info": {"title": "fuzzykb", "version": version("fuzzykb")},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }
    return document | ({"security": [{"bearer": []}]} if settings.token or settings.issuers else {})


def _paths(name: str, knowledge: KnowledgeBase) -> Json:
    page = _operation(f"A calculator page for {knowledge.identity}", _TEXT)
    page["responses"]["200"]["content"] = {"text/html": {"schema": _TEXT}}
    paths, patient = {f"/rules/{name}": {"get": page}}, _ref(f"{name}.Patient")
    for verb, reply, most, options in (
        ("predict", _ref(f"{name}.Answer"), MOST_PREDICTED, ["guess", "bounds"]),
        ("explain", _ref("Explanation"), MOST_EXPLAINED, []),
    ):
        bodies = [patient, {**_list(patient), "maxItems": most}]
        if knowledge.bindings.bound:
            bodies, options = [*bodies, _ref("Bundle")], [*options, "as_of", "patient"]
        summary = f"{verb.capitalize()} by {knowledge.identity}"
        operation = _operation(summary, {"anyOf": [reply, _list(reply)]}, {"anyOf": bodies}, *options)
        paths[f"/rules/{name}/{verb}"] = {"post": operation}
    return paths


def _operation(summary: str, reply: Json, body: Json | None = None, *options: str) -> Json:
    error = {"description": "An error, with a code and a place", **_content(_ref("Error"))}
    operation: Json = {
        "summary": summary,
        "responses": {"200": {"description": "The answer", **_content(reply)}, "4XX": error, "5XX": error},
    }
    if body:
        operation["requestBody"] = {"required": True, **_content(body)}
        operation["parameters"] = [
            {"name": name, "in": "query", "schema": _OPTIONS[name][0], "description": _OPTIONS[name][1]}
            for name in options
        ]
    return operation


def _patient(knowledge: KnowledgeBase) -> Json:
    return {
        "type": "object",
        "description": "An input that is left out or null is missing. A value that it can't take is invalid.",
        "properties": {variable.name: _cell(variable) for variable in knowledge.model.inputs},
        "additionalProperties": False,
    }


def _cell(variable: Input) -> Json:
    """A bad value is the engine's to judge, since it may not change the answer. So any cell is allowed."""
    usual: Json = {"type": "number"}
    if variable.categories:
        usual = {"enum": [category.label for category in variable.categories]}
        words = f"One of {', '.join(show(category.label) for category in variable.categories)}."
    elif variable.is_date:
        usual, words = {"type": "string", "format": "date"}, "A date, as in 2024-03-15."
    else:
        words = "A number" + (f" in {variable.unit}" if variable.unit else "")
        words += f", {span_words(variable.range)}." if variable.range else "."
        words += " Text may carry another unit, or a sign such as <."
        if variable.range:
            limits = zip(("minimum", "maximum"), variable.range, strict=True)
            usual |= {key: limit for key, limit in limits if abs(limit) < float("inf")}
    other = {"type": ["string", "number", "boolean", "null"], "maxLength": LONGEST_TEXT}
    return {"title": variable.display or variable.name, "description": words, "anyOf": [usual, other]}


def _answer(knowledge: KnowledgeBase) -> Json:
    number: Json = {"type": ["number", "null"]}
    kinds = []
    for output in knowledge.model.outputs:
        answer = {"enum": [*(c.value for c in output.categories), None]} if output.categories else number
        kinds += [answer, *[number] * len(output.categories), _STATUS, _TEXT_OR_NULL, _TEXT]
    schema = _object(
        **{"file": _ref("File"), **dict(zip(result_columns(knowledge.model), kinds, strict=True))}
    )
    schema["properties"] |= {name: number for own in knowledge.model.outputs for name in bound_names(own)}
    return schema


def _hook_request(hook: Hook) -> Json:
    searches = {key: {"anyOf": [_ref("Bundle"), {"type": "null"}]} for key in hook.prefetch}
    prefetch = _object(**searches | {"patient": _object(resourceType={"const": "Patient"}, id=_NAME)})
    return _object(
        hook={"const": HOOK}, hookInstance=_NAME, context=_object(patientId=_NAME), prefetch=prefetch
    )


def _shared_schemas() -> Json:
    card = _object(
        summary=_TEXT, indicator={"enum": list(URGENCIES)}, detail=_TEXT, source=_object(label=_TEXT)
    )
    return {
        "File": _object(title=_TEXT_OR_NULL, version=_TEXT_OR_NULL, hash=_TEXT),
        "Error": _object(error=_object(code={"enum": list(STATUSES)}, message=_TEXT, place=_TEXT)),
        "Bundle": {**_object(resourceType={"const": "Bundle"}), "description": "A FHIR R4 Bundle."},
        "Explanation": _object(
            status=_STATUS, detail=_TEXT, outputs=_list({"type": "object"}), file=_ref("File")
        ),
        "Cards": _object(cards=_list(card)),
    }


def _object(**properties: object) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: Mapping[str, object]) -> Json:
    return {"type": "array", "items": items}


def _ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def _content(schema: Mapping[str, object]) -> Json:
    return {"content": {"application/json": {"schema": schema}}}

import json
from urllib.parse import parse_qs

import pytest
from resources import NOON, bundle, condition, creatinine, observation, patient, vital_signs

from fuzzykb.service.markdown import escaped


def request_for(ask, name, person, resources):
    """What a health record sends: it runs each template, and a search by code doesn't look into components."""
    service = next(own for own in ask("/cds-services").body["services"] if own["id"] == name)
    prefetch = {}
    for key, template in service["prefetch"].items():
        kind, _, query = template.partition("?")
        tokens = set(parse_qs(query).get("code", [""])[0].split(","))
        found = [
            own
            for own in resources
            if own["resourceType"] == kind
            and (tokens == {""} or tokens & {f"{c['system']}|{c['code']}" for c in own["code"]["coding"]})
        ]
        prefetch[key] = bundle(*found, total=len(found)) if query else person
    context = {"userId": "Practitioner/7", "patientId": person["id"]}
    return {"hook": "patient-view", "hookInstance": "d1577c69", "context": context, "prefetch": prefetch}


def cards(ask, name, *resources, person=None, as_of=NOON):
    request = request_for(ask, name, person or patient(), resources)
    return ask(f"/cds-services/{name}?as_of={as_of}", request).body["cards"]


@pytest.mark.parametrize(
    ("signs", "indicator", "summary"),
    [
        (vital_signs(), "info", "NEWS2: 0; Clinical risk: low"),
        (vital_signs(pulse=115, respiration=25), "warning", "NEWS2: 5; Clinical risk: medium"),
        ([*vital_signs(140, 30)[:2], observation("8310-5", 40, "Cel")], "critical", "Clinical risk: high"),
        (vital_signs()[1:], "warning", "Clinical risk: low or low to medium. Needs Pulse"),
        ([], "info", "Clinical risk: no answer. Needs"),
    ],
)
def test_the_file_sets_the_indicator(ask, signs, indicator, summary):
    (card,) = cards(ask, "news2", *signs)
    assert card["indicator"] == indicator
    assert summary in card["summary"]


def test_the_detail_has_the_advice_and_each_value_with_its_time_and_conversion(ask):
    (card,) = cards(ask, "news2", *vital_signs(pulse=115, respiration=25))
    assert "**Advice:** Urgent response." in card["detail"]
    assert r"**37 C (given as 98.6 \[degF\])**, 2024-03-10 08:00:00+00:00, LOINC 8310-5" in card["detail"]
    assert ask("/rules/news2").headers["X-Rules-Hash"][:12] in card["source"]["label"]


def test_an_open_answer_names_the_test_that_would_settle_it(ask):
    (card,) = cards(ask, "ckd_epi", creatinine(1, "2021-01-01"))
    assert card["summary"].endswith("Needs Serum creatinine")
    assert "Too old to use: 1 mg/dL, 2021-01-01" in card["detail"]
    assert "A result for Serum creatinine would settle GFR category" in card["detail"]


def test_a_grave_answer_shows_though_the_age_is_unknown(ask):
    signs = [*vital_signs(140, 30)[:2], observation("8310-5", 40, "Cel")]
    (card,) = cards(ask, "news2", *signs, person=patient(birthDate=None))
    assert card["summary"] == "If the rules apply, NEWS2: 8 to 19; Clinical risk: high. Needs Age"
    assert card["indicator"] == "warning"


def test_a_child_gets_no_card_from_a_file_for_adults(serve):
    ask, sizes = serve("bmi"), [observation("29463-7", 12, "kg"), observation("8302-2", 85, "cm")]
    assert cards(ask, "bmi", *sizes, person=patient(birthDate="2022-01-01")) == []
    assert len(cards(ask, "bmi", *sizes)) == 1


def test_a_patient_outside_the_population_gets_no_card(ask):
    ill = vital_signs(140, 30)
    assert cards(ask, "news2", *ill, person=patient(birthDate="2020-01-01")) == []
    assert cards(ask, "news2", *ill, person=patient(deceasedDateTime="2024-03-10T09:00:00Z")) == []
    assert cards(ask, "news2", *ill, condition("72892002")) == []
    assert cards(ask, "news2", *ill, condition("72892002", clinical="resolved"))


def test_a_past_stroke_still_counts(ask):
    (card,) = cards(ask, "cha2ds2_vasc", condition("230690007", clinical="resolved"))
    assert card["summary"].startswith("CHA2DS2-VASc: 2;")


FAILED = {"resourceType": "OperationOutcome", "issue": [{"severity": "warning", "code": "too-costly"}]}


@pytest.mark.parametrize(
    ("key", "value", "error"),
    [
        ("conditions", ..., (412, "not_fetched", "/prefetch/conditions")),
        ("conditions", FAILED, (412, "not_fetched", "/prefetch/conditions")),
        ("conditions", {}, (412, "not_fetched", "/prefetch/conditions")),
        ("conditions", bundle(FAILED), (412, "incomplete", "/prefetch/conditions/entry/0/resource")),
        ("conditions", bundle(total=3), (412, "incomplete", "/prefetch/conditions/total")),
        ("conditions", bundle(link=[{"relation": "next"}]), (412, "incomplete", "/prefetch/conditions/link")),
        ("patient", None, (412, "not_fetched", "/prefetch/patient")),
        ("conditions", bundle(creatinine(1, subject=None)), (422, "other_patient", "/prefetch")),
        ("patient", patient("b"), (422, "other_patient", "/prefetch")),
        ("conditions", bundle(creatinine(1, of="Patient/b")), (422, "other_patient", "/prefetch")),
    ],
)
def test_data_that_was_not_fetched_is_never_none(ask, key, value, error):
    request = request_for(ask, "cha2ds2_vasc", patient(), [])
    request["prefetch"] = {k: v for k, v in (request["prefetch"] | {key: value}).items() if v is not ...}
    assert ask("/cds-services/cha2ds2_vasc", request).error == error


def test_null_is_a_search_that_found_nothing(ask):
    request = request_for(ask, "cha2ds2_vasc", patient(), [])
    request["prefetch"]["conditions"] = None
    assert (
        "CHA2DS2-VASc: 0"
        in ask(f"/cds-services/cha2ds2_vasc?as_of={NOON}", request).body["cards"][0]["summary"]
    )


@pytest.mark.parametrize(
    ("change", "place"), [({"hook": "order-sign"}, "/hook"), ({"context": []}, "/context/patientId")]
)
def test_a_request_that_is_not_for_this_hook(ask, change, place):
    request = request_for(ask, "ckd_epi", patient(), []) | change
    assert ask("/cds-services/ckd_epi", request).error == (400, "bad_request", place)


MARKUP = [
    "[a](https://example.org) ![b](c)",
    "<img src=x> &amp; **b** _i_ ~~s~~ `c` \\",
    "www.example.org me@example.org",
    "`https://example.org` `",
    "a\n\n# b\n- c",
    "1. a",
    "---",
]


@pytest.mark.parametrize("text", MARKUP)
def test_a_records_text_stays_text(ask, text):
    parser = pytest.importorskip("markdown_it").MarkdownIt("gfm-like")

    def tags(markdown):
        return [own.type for token in parser.parse(markdown) for own in (token, *(token.children or ()))]

    def structure(own):
        (card,) = cards(ask, "ckd_epi", creatinine(None, id=own, valueString=own))
        return [tag for tag in tags(card["detail"]) if tag not in ("text", "code_inline")]

    assert set(tags(escaped(text))) <= {"paragraph_open", "paragraph_close", "inline", "text", "code_inline"}
    assert structure(text) == structure("plain")


def faults(value, path, elements):
    """Against a StructureDefinition's elements and counts, and the rule that nothing is null or empty."""
    own = {name.rpartition(".")[2]: e for name, e in elements.items() if name.rpartition(".")[0] == path}
    if not own or path.endswith(".prefetch"):
        return [] if value and isinstance(value, dict if own else str) else [path]
    found = [f"{path}.{key}" for key in value.keys() - own.keys()]
    found += [f"{path}.{key}" for key, element in own.items() if element["min"] and key not in value]
    for key in value.keys() & own.keys():
        is_list = own[key]["max"] == "*" and key != "prefetch"
        for item in value[key] if is_list else [value[key]]:
            found += faults(item, f"{path}.{key}", elements)
    return found


def test_replies_fit_hl7s_definitions(ask, shared):
    def check(reply, name):
        definition = json.loads((shared / "fhir" / "spec" / f"structuredefinition-{name}.json").read_bytes())
        return faults(reply, name, {own["path"]: own for own in definition["differential"]["element"]})

    assert check({"cards": [{"summary": "", "colour": "red"}]}, "CDSHooksResponse") != []
    assert check(ask("/cds-services").body, "CDSHooksServices") == []
    for file, as_of in (("covid_inpatient", "2020-03-05T12:00Z"), ("same_time_values", "2020-05-13")):
        person, *others = (
            e["resource"] for e in json.loads((shared / "fhir" / f"{file}.json").read_bytes())["entry"]
        )
        for name in ("news2", "ckd_epi", "cha2ds2_vasc"):
            (card,) = cards(ask, name, *others, person=person, as_of=as_of)
            assert check({"cards": [card]}, "CDSHooksResponse") == []
            assert len(card["summary"]) < 140

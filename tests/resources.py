"""Made-up FHIR resources."""

NOON = "2024-03-10T12:00:00Z"
LOINC, SNOMED, ICD10 = "http://loinc.org", "http://snomed.info/sct", "http://hl7.org/fhir/sid/icd-10-cm"


def concept(code, system=LOINC):
    return {"coding": [{"system": system, "code": code}]}


def quantity(value, unit, **more):
    return {"value": value, "system": "http://unitsofmeasure.org", "code": unit, **more}


def patient(id="a", **more):
    return {"resourceType": "Patient", "id": id, "gender": "male", "birthDate": "1974-01-01", **more}


def observation(code, value=None, unit=None, at="2024-03-10T08:00:00Z", of="Patient/a", **more):
    made = {
        "resourceType": "Observation",
        "status": "final",
        "code": concept(code),
        "subject": {"reference": of},
    }
    made |= {
        "effectiveDateTime": at,
        "valueQuantity": None if value is None else quantity(value, unit),
        **more,
    }
    return {key: element for key, element in made.items() if element is not None}


def creatinine(value, at="2024-03-10T08:00:00Z", **more):
    return observation("2160-0", value, "mg/dL", at, **more)


def condition(code, system=SNOMED, clinical="active", verification="confirmed", **more):
    return {
        "resourceType": "Condition",
        "code": concept(code, system),
        "subject": {"reference": "Patient/a"},
        "clinicalStatus": concept(clinical, "http://terminology.hl7.org/CodeSystem/condition-clinical"),
        "verificationStatus": concept(
            verification, "http://terminology.hl7.org/CodeSystem/condition-ver-status"
        ),
        "onsetDateTime": "2020-01-01",
        **more,
    }


def bundle(*resources, **more):
    entries = [own if "resource" in own else {"resource": own} for own in resources]
    return {"resourceType": "Bundle", "type": "searchset", "entry": entries, **more}


def vital_signs(pulse=70, respiration=16):
    """With these defaults, NEWS2 is 0."""
    systolic = {"code": concept("8480-6"), "valueQuantity": quantity(120, "mm[Hg]")}
    flow = {"code": concept("3151-8"), "valueQuantity": quantity(0, "L/min")}
    return [
        observation("8867-4", pulse, "/min", id="pulse"),
        observation("9279-1", respiration, "/min"),
        observation("59408-5", 98, "%", component=[flow]),
        observation("85354-9", component=[systolic]),
        observation("8310-5", 98.6, "[degF]"),
        observation("67775-7", valueCodeableConcept=concept("LA9340-6")),
    ]

"""Write the learned files in rulebases/, each with its cross-validated figures and its data's credit."""

from dataclasses import replace

from anchors import figures, table

import fuzzykb
from fuzzykb import rulebases
from fuzzykb.api.saving import without_checksum
from fuzzykb.language import Source
from fuzzykb.language.splicing import splice
from fuzzykb.units import find_substance

UCI = "UCI Machine Learning Repository, CC BY 4.0"
# Each file's table, title, credit and options.
FILES = {
    "pima": (
        "pid",
        "Diabetes in Pima women, learned",
        "Pima Indians Diabetes. NIDDK, with the Gila River Indian Community; Smith et al. (1988). CC0",
        {
            "words": {"Outcome": {0: "healthy", 1: "diabetic"}},
            "units": {"Glucose": "mg/dL", "BloodPressure": "mmHg", "BMI": "kg/m2", "Age": "years"},
        },
    ),
    "wdbc": (
        "wdbc",
        "Breast cancer from a needle biopsy's nuclei, learned",
        f"Wisconsin Diagnostic Breast Cancer. Wolberg, Street and Mangasarian (1995). {UCI}",
        {},
    ),
    "wpbc": (
        "wpbc",
        "Recurrence of breast cancer, learned: little better than chance",
        f"Wisconsin Prognostic Breast Cancer. Wolberg, Street and Mangasarian (1995). {UCI}",
        {},
    ),
    "heart": (
        "heart",
        "Coronary heart disease at the Cleveland Clinic, learned",
        f"Heart Disease. Detrano, with Janosi, Steinbrunn and Pfisterer (1988). {UCI}",
        {"units": {"age": "years", "trestbps": "mmHg", "chol": "mg/dL", "thalach": "/min"}},
    ),
    "ckd": (
        "ckd",
        "Chronic kidney disease in one hospital, learned",
        f"Chronic Kidney Disease. Soundarapandian, Rubini and Eswaran (2015). {UCI}",
        {"units": {"age": "years", "bp": "mmHg", "bgr": "mg/dL", "sc": "mg/dL", "hemo": "g/dL", "pcv": "%"}},
    ),
}
# What the inputs measure whose names don't say so.
MEASURES = {
    "pima": {"BloodPressure": "diastolic_pressure"},
    "heart": {"trestbps": "systolic_pressure"},
    "ckd": {"bp": "diastolic_pressure", "bgr": "glucose", "sc": "creatinine"},
}


def ready_text(name: str, title: str, credit: str, options: dict, measures: dict) -> str:
    frame, found = table(name), figures(name, "scorecard", cost_ratio=None)
    knowledge = fuzzykb.KnowledgeBase(
        without_checksum(fuzzykb.learn(frame, frame.columns[-1], **options).text)
    )
    shown = {"accuracy": "accuracy", "sensitivity": "sensitivity", "specificity": "specificity", "auc": "AUC"}
    measured = ", ".join(f"{word} {found[key]:.3f}" for key, word in shown.items())
    about = (
        ("title", title),
        ("source", credit),
        ("note", f"The method's 10-fold cross-validation on this table, with guesses: {measured}."),
        (
            "note",
            "An example from one public table. It is not validated elsewhere, and not for clinical use.",
        ),
        *knowledge.model.about[1:],
    )
    inputs = tuple(
        replace(variable, measures=find_substance(measures[variable.name]))
        if variable.name in measures
        else variable
        for variable in knowledge.model.inputs
    )
    text = splice(
        Source(knowledge.text),
        knowledge.model,
        replace(knowledge.model, about=about, inputs=inputs),
    )
    return fuzzykb.KnowledgeBase(text).formatted()


if __name__ == "__main__":
    for file, recipe in FILES.items():
        rulebases.paths()[file].write_text(ready_text(*recipe, MEASURES.get(file, {})), encoding="utf-8")

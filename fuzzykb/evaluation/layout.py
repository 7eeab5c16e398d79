"""An evaluation's figures as tables of text."""

from collections.abc import Sequence
from typing import Any

from fuzzykb.model import Label
from fuzzykb.model.names import aligned, show

Entry = dict[str, Any]

TITLES = {
    "answered": "answered",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "f1": "F1",
    "kappa": "kappa",
    "auc": "AUC",
    "c_index": "Harrell's C",
    "brier": "Brier score",
    "observed": "risk observed",
    "expected": "mean risk given",
    "observed_to_expected": "observed / expected",
    "calibration_intercept": "calibration intercept",
    "calibration_slope": "calibration slope",
    "rmse": "RMSE",
    "mae": "MAE",
    "r_squared": "R-squared",
    "by_otherwise": "decided by otherwise",
    "assumed": "on assumed values",
    "rules": "rules",
    "conditions": "conditions",
    "inputs": "inputs",
    "seconds": "seconds a fit",
}
MAIN_FIGURES = (
    "answered",
    "accuracy",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "auc",
    "c_index",
    "brier",
    "observed_to_expected",
    "calibration_intercept",
    "calibration_slope",
    "rmse",
    "mae",
    "r_squared",
    "rules",
    "seconds",
)
_SHOWN_THRESHOLDS, _MOST_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5), 5
_FORMATS = {
    "rules": ".3g",
    "conditions": ".3g",
    "inputs": ".4g",
    "seconds": ".2g",
    "rmse": ".4g",
    "mae": ".4g",
}


def views(entry: Entry, full: bool) -> dict[str, Entry]:
    """An entry's sets of figures by their headings. Where everyone is answered there is one, with no heading."""
    if entry["answered"] == 1:
        return {"": entry}
    found = {"among the answered": entry | entry["among_answered"] | {"answered": entry["answered"]}}
    if entry["with_guesses"]:
        found["with guesses"] = entry | entry["with_guesses"]
    return found | {"of all patients": entry} if full else found


def figures_table(title: str, entries: Sequence[Entry], names: Sequence[str], full: bool) -> str:
    columns = [(entry["method"], *view) for entry in entries for view in views(entry, full).items()]
    rows = [[title, *(method for method, _, _ in columns)]]
    if any(heading for _, heading, _ in columns):
        rows.append(["", *(heading for _, heading, _ in columns)])
    rows += [[TITLES[name], *(cell(view, name) for _, _, view in columns)] for name in names]
    return "\n".join(aligned(rows))


def differences_table(differences: Sequence[Entry]) -> str:
    names = [name for name in TITLES if any(entry.get(name) is not None for entry in differences)]
    rows = [[f"{differences[0]['method']} minus", *(entry["less"] for entry in differences)]]
    rows += [[TITLES[name], *(_signed_cell(entry, name) for entry in differences)] for name in names]
    return "\n".join(aligned(rows))


def _signed_cell(entry: Entry, name: str) -> str:
    if entry[name] is None:
        return "-"
    value, *ends = (
        format(number, f"+z{_FORMATS.get(name, '.3f')}")
        for number in (entry[name], *entry["intervals"].get(name, ()))
    )
    return f"{value} ({' to '.join(ends)})" if ends else value


def benefits_table(curve: Entry) -> str:
    """A few points of the decision curve, over the risks at which acting could do any good."""
    lines = {**curve["net_benefit"], "acting on everyone": curve["everyone"]}
    places = [at for at, threshold in enumerate(curve["thresholds"]) if threshold in _SHOWN_THRESHOLDS]
    useful = [at for at in places if any(line[at] > 0.001 for line in lines.values())]
    rows = [["net benefit, acting from", *lines]]
    for at in useful[-_MOST_THRESHOLDS:] or places[:1]:
        rows.append(
            [f"a risk of {curve['thresholds'][at]:.0%}", *(f"{line[at]:z.3f}" for line in lines.values())]
        )
    return "\n".join(aligned(rows))


def confusion_table(entry: Entry, classes: Sequence[Label]) -> str:
    names = [show(label) for label in classes]
    rows = [[entry["method"], *(f"said {name}" for name in names), "no answer"]]
    rows += [
        [f"  truly {name}", *map(str, row)]
        for name, row in zip(names, entry["confusion_matrix"], strict=True)
    ]
    return "\n".join(aligned(rows))


def cell(entry: Entry, name: str) -> str:
    if entry[name] is None:
        return "-"
    ends = entry["intervals"].get(name) if name != "answered" else None
    text = format(entry[name], "z" + _FORMATS.get(name, ".3f"))
    if name == "answered" and entry[name] < 1:  # rounding must not make it everyone
        text = min(text, "0.999")
    if not ends:
        return text
    low, high = (format(end, ".3g" if name in _FORMATS else "z.2f") for end in ends)
    return f"{text} ({low}{'-' if ends[0] >= 0 else ' to '}{high})"

"""Window functions, against `predict` with `patient` and `time`."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from targets import in_sql, nearly, without_details

import fuzzykb

PICKS = {
    "least": "lowest x in the last 6 hours",
    "most": "highest x in the 6 hours before optional",
    "start": "first x in the last 6 hours",
    "early": "first x in the 6 hours before",
    "last": "previous x in the 6 hours before",
    "floor_": "lowest x in the 3 hours before",
}
# Each output shows one cell, or on which side of 5 its bounds lie.
EVERY_WINDOW = "\n".join(
    [
        "input x range 0 to 10 valid for 4 hours",
        "input mood one of good, bad",
        "input was = previous mood in the 6 hours before",
        *(f"input {name} = {pick}" for name, pick in PICKS.items()),
        *(
            f"output {name}_read = {name}\noutput {name}_over = if {name} > 5 then 1 else 0"
            for name in ("x", *PICKS)
        ),
        "output changed = if mood is good and was is bad then 1 else 0",
    ]
)
START = datetime(2024, 3, 30, 12)


def assert_same(dialect, kb, rows, types=None, **options):
    options |= {"patient": "mrn", "time": "taken"}
    frame = kb.predict(pd.DataFrame(rows, dtype=object), **options)
    wanted = frame.astype(object).where(frame.notna(), None).to_dict("records")
    for given, own, row in zip(rows, wanted, in_sql(dialect, kb, rows, types, **options), strict=True):
        assert row == nearly(without_details(own)), given


def test_every_window_agrees_through_gaps_limits_and_conflicts(dialect):
    rng, cells = np.random.default_rng(0), [*range(11), *[None] * 6, ">6", "<3", "oops", 99]
    rows = [
        {
            "mrn": f"p{rng.integers(8)}",
            "taken": str(START + timedelta(hours=int(rng.integers(40)))),
            "x": cells[rng.integers(len(cells))],
            "mood": rng.choice(np.array(["good", "bad", None])),
        }
        for _ in range(300)
    ]
    assert_same(dialect, fuzzykb.KnowledgeBase(EVERY_WINDOW), rows)


@pytest.mark.parametrize("form", ["timestamps", "zones", "hours"])
def test_times_may_be_timestamps_texts_with_zones_or_numbers(dialect, form):
    def spelt(hours):
        moment = START + timedelta(hours=hours)
        if form == "zones":
            return (moment + timedelta(hours=hours % 2)).isoformat() + ("+01:00" if hours % 2 else "Z")
        return hours if form == "hours" else str(moment) if dialect == "sqlite" else moment

    results = [
        (1, 49, 1.2, None),
        (1, 0, 0.9, None),
        (2, 1, 0.9, None),
        (2, 49, 1.2, None),
        (2, 50, None, 0.3),
    ]
    rows = [
        {"mrn": mrn, "taken": spelt(hours), "creatinine": own, "known": known}
        for mrn, hours, own, known in results
    ]
    options = {"units": {"taken": "hours"} if form == "hours" else None, "columns": {"baseline": "known"}}
    types = {"taken": "TIMESTAMP"} if form == "timestamps" else None
    assert_same(dialect, fuzzykb.load("aki"), rows, types, **options)


def test_a_row_without_a_time_makes_its_patient_invalid_and_no_other(dialect):
    results = [
        ("a", "2024-03-01", 1.0),
        ("a", "2024-03-02", 1.0),
        ("a", None, 0.2),
        (None, "2024-03-02", 1.0),
    ]
    results += [("b", "2024-03-01", 1.0), ("b", "2024-03-02", 1.0), ("c", "03/02/2024", 1.0)]
    rows = [dict(zip(("mrn", "taken", "creatinine"), own, strict=True)) for own in results]
    found = in_sql(dialect, fuzzykb.load("aki"), rows, patient="mrn", time="taken")
    assert [row["status"] for row in found] == [*["invalid"] * 4, "undetermined", "ok", "invalid"]

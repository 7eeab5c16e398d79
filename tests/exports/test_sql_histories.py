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


ELAPSED = "input x valid for 1 minutes\noutput seen = x"


def found_after(dialect, pairs):
    """For each pair of times: the status at the second, of a value that was measured at the first."""
    rows = [
        {"mrn": at, "taken": time, "x": x}
        for at, pair in enumerate(pairs)
        for time, x in zip(pair, (1, None), strict=True)
    ]
    found = in_sql(dialect, fuzzykb.KnowledgeBase(ELAPSED), rows, patient="mrn", time="taken")
    return [row["status"] for row in found[1::2]]


def test_each_spelling_of_a_time_means_the_same_instant(dialect):
    zoned = ["2024-03-01T02:00+02:00", "2024-02-29 19:00:00-0500", "2024-03-01 05:30:00 +05:30"]
    zoned += ["2024-02-29T20:30:00.000-03:30", "2024-03-01 01:00:00+01", "2024-03-01 00:00 UTC"]
    plain = ["2024-03-01", "20240301", "2024/03/01 0:00", "2024-03-01T00:00:00.0004"]
    for seconds, status in ("00", "ok"), ("00.001", "undetermined"):
        later = f"2024-03-01T00:01:{seconds}"
        pairs = [*((own, later + "Z") for own in zoned), *((own, later) for own in plain)]
        assert found_after(dialect, pairs) == [status] * len(pairs)


def test_a_time_that_could_be_misread_is_invalid_and_stops_no_other_patient(dialect):
    rare = ["01-03-24", "2024-03-01 1:00:00 PM", "2024-03-01 13:00 EST", "2024-03-01 13:00Z", "2024-02-30"]
    rare += [
        "0000-00-00 00:00:00",
        "9999-12-31",
        "2024-03-01 25:00",
        "2024-03-01 13:0",
        "2024-03-01 13:00:00",
    ]
    statuses = found_after(dialect, [(own, "2024-03-01 13:00") for own in rare])
    assert statuses == [*["invalid"] * 9, "ok"]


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

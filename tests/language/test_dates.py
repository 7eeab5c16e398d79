from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fuzzykb import FuzzyKBError, KnowledgeBase

TEXT = """input a date input b date
output days = days from a to b output months = months from a to b output years = years from a to b"""
SPANS = KnowledgeBase(TEXT)


def test_the_calendar_is_exact():
    rng, start = np.random.default_rng(0), date(1850, 1, 1)
    pairs = [sorted(start + timedelta(int(day)) for day in rng.integers(0, 164_000, 2)) for _ in range(2000)]
    for year in (1900, 2000, 2023, 2024, 2100):
        ends = [date(year, 2, 27) + timedelta(day) for day in range(4)]
        pairs += [
            (born, end) for born in (date(1896, 2, 29), date(1897, 3, 1), date(1899, 1, 31)) for end in ends
        ]
    months = [12 * (b.year - a.year) + b.month - a.month - (b.day < a.day) for a, b in pairs]
    found = SPANS.predict(pd.DataFrame(pairs, columns=["a", "b"]))
    assert found["days"].tolist() == [(b - a).days for a, b in pairs]
    assert found["months"].tolist() == months
    assert found["years"].tolist() == [count // 12 for count in months]


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "2024-03-15",
            "2024/3/15",
            "20240315",
            20240315,
            "15.03.2024",
            "3/15/2024",
            "15-Mar-2024",
            "15MAR2024",
        ),
        *("March 15th, 2024", "Fri, 15 March 2024", "2024-03-15T23:59:00+02:00", "3/15/2024 9:05 PM"),
        *(pd.Timestamp("2024-03-15 08:00"), np.datetime64("2024-03-15"), date(2024, 3, 15)),
    ],
)
def test_ordinary_spellings(cell):
    assert SPANS.predict_one({"a": "01/01/2024", "b": cell})["days"] == 74
    assert SPANS.predict(pd.DataFrame({"a": "2024-01-01", "b": [cell] * 9}))["days"].tolist() == [74] * 9


@pytest.mark.parametrize("cell", ["2023-02-29", "soon", 45000, "2024", "9999-12-31", "2024-03", "2020-01-01"])
def test_what_is_no_date_or_comes_first_gives_no_age(cell):
    assert SPANS.predict_one({"a": "2022-01-01", "b": cell})["status"] == "invalid"


def test_other_rows_settle_the_order_or_it_is_an_error(run):
    Path("s.rules").write_text(TEXT)

    def table(*cells):
        Path("t.csv").write_text("a,b\n" + "".join(f"2024-01-01,{cell}\n" for cell in cells))
        return "s.rules", "t.csv"

    assert run("predict", *table("03/02/2024", "25/02/2024")).stdout.splitlines()[1].startswith("1,33,")
    assert run("predict", *table("03/02/2024", "02/25/2024")).stdout.splitlines()[1].startswith("1,61,")
    assert "days is 61" in run("explain", "s.rules", "t.csv", "--row", "1").stdout
    assert "2024-02-03 or 2024-03-02" in run("predict", *table("03/02/2024", "2024-02-25"), code=2).stderr
    assert "same column" in run("predict", *table("25/02/2024", "02/25/2024"), code=2).stderr
    assert "century" in run("predict", *table("25/02/24"), code=2).stderr
    with pytest.raises(FuzzyKBError, match="could be"):
        SPANS.predict_one({"a": "03/02/2024"})


def test_what_if_speaks_in_dates():
    knowledge = KnowledgeBase(
        "input born date input seen date output o one of child, adult by first match\n"
        "table o of years from born to seen below 18: child from 18: adult"
    )
    text = knowledge.explain({"born": "2006-05-10", "seen": "2024-05-01"}).to_text(every_rule=True)
    assert "With seen at 2024-05-10 instead of 2024-05-01, o would be adult." in text
    assert knowledge.check().passed

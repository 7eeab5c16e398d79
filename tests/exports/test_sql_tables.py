"""Tables as hospitals have them, whose names and columns the export never sees."""

import pytest
from targets import execute, in_sql, make_table, query

import fuzzykb
from fuzzykb.errors import FuzzyKBError

POTASSIUM = fuzzykb.KnowledgeBase("""
input K range 1 to 12 optional
output alarm one of high, fine by first match
rule raised: if K >= 6 then alarm is high
otherwise alarm is fine
""")


def test_an_added_name_never_means_the_tables_own_column(dialect):
    make_table(dialect, [{"K": 7, "status": "discharged", "ALARM": "fine"}])
    text = f"SELECT alarm, status FROM ({POTASSIUM.export('sql', dialect=dialect).text}) AS scored"
    if dialect in ("duckdb", "sqlite"):
        assert query(dialect, text)[1] == [("high", "ok")]
        assert {"discharged", "fine"} <= set(query(dialect, text.replace("alarm, status", "*", 1))[1][0])
    else:
        with pytest.raises(Exception, match="ambiguous"):
            query(dialect, text)


@pytest.mark.parametrize("history", [{}, {"patient": "MRN", "time": "Taken"}])
def test_a_column_may_be_in_small_letters_but_not_absent(dialect, history):
    row = {"mrn": "a", "taken": "2024-03-01"}
    assert in_sql(dialect, POTASSIUM, [row | {"k": 7}], **history)[0]["alarm"] == "high"
    with pytest.raises(Exception, match=r"\bK\b"):
        in_sql(dialect, POTASSIUM, [row | {"potassium": 7}], **history)


@pytest.mark.parametrize("name", ["order", "answers"])
def test_a_table_may_have_a_reserved_name_or_that_of_a_step(dialect, name):
    if dialect == "spark":
        pytest.skip("it quotes names in another way")
    kind = "TEMPORARY TABLE" if dialect == "postgres" else "TABLE"
    select = POTASSIUM.export("sql", dialect=dialect, table=name.title()).text
    execute(dialect, f'CREATE {kind} "{name}" AS SELECT 7 AS k')
    assert query(dialect, f"SELECT alarm FROM ({select}) AS scored")[1] == [("high",)]
    execute(dialect, f'DROP TABLE "{name}"')


def test_a_blood_pressure_may_be_one_column_of_pairs(dialect):
    kb, cells = fuzzykb.load("map"), ["120/90", "90 / 60 mmHg", "16/8 kPa", "N/A", "80", "120/", "120/80/70"]
    rows = in_sql(dialect, kb, [{"BP": own} for own in cells], columns={"systolic": "BP", "diastolic": "BP"})
    assert [row["score"] for row in rows[:3]] == pytest.approx([100, 70, 80], abs=0.01)
    assert [row["score.status"] for row in rows[3:]] == ["undetermined", *["invalid"] * 3]
    patients = [{"upper": own, "diastolic": 90} for own in ("120/80", "120")]
    assert [row["score"] for row in in_sql(dialect, kb, patients, columns={"systolic": "upper"})] == [
        100,
        100,
    ]


def test_a_unit_for_an_unknown_column_asks_which_input_it_holds():
    with pytest.raises(FuzzyKBError, match="--column INPUT=creat"):
        fuzzykb.load("kidney").export("sql", dialect="sqlite", units={"creat": "umol/L"})

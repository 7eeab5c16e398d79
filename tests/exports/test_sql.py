"""The query on real databases, against the engine."""

import re
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pytest
from awkward import ECHO, HOSTILE, HOSTILE_PATIENTS, RARE_DATES, RARE_NUMBERS, echo_patients, patients_for
from cohorts import FOLLOW_UP, cohort
from random_limits import LimitedFile, incomplete_patients
from random_rules import RandomFile, complete_patients
from targets import in_sql, make_table, nearly, query, without_details

import fuzzykb
from fuzzykb import KnowledgeBase

SMALL = """
input heat unit "C" range 20 to 46
input smoker one of yes, no
input sex one of female = 0, male = 1
output fever one of no = 0, yes = 1 by first match
rule hot: if heat >= 36.1 and smoker is yes and sex is male then fever is yes
otherwise fever is no
"""


def assert_same(dialect, kb, patients, types=None, **options):
    stated = {name: options[name] for name in ("columns", "units", "missing") if name in options}
    for patient, row in zip(patients, in_sql(dialect, kb, patients, types, **options), strict=True):
        assert row == nearly(without_details(kb.predict_one(patient, **stated))), patient


def share_answered(dialect, kb, patients):
    """The least, over the outputs, of the engine's answers. What is given must be the engine's own."""
    wanted, rows, shares = list(map(kb.predict_one, patients)), in_sql(dialect, kb, patients), []
    for patient, own, row in zip(patients, wanted, rows, strict=True):
        if not any(
            cell is None or type(cell) is str for cell in patient.values() if cell not in words_of(kb)
        ):
            assert row == nearly(without_details(own)), (kb.name, patient)
    for name in (output.name for output in kb.model.outputs):
        given = [(own, row) for own, row in zip(wanted, rows, strict=True) if row[name] is not None]
        assert [row[name] for _, row in given] == [nearly(own)[name] for own, _ in given], kb.name
        answered = sum(own[name] is not None for own in wanted)
        shares.append(len(given) / answered if answered else 1)
    return min(shares)


def words_of(kb):
    return {category.label for variable in kb.model.inputs for category in variable.categories}


def test_ready_and_learned_files_agree_and_give_nearly_every_answer(dialect, files_for_dialect):
    shares = {
        kb.name: share_answered(dialect, kb, patients_for(kb, 60, 0) + patients_for(kb, 200, 0.1))
        for kb in files_for_dialect
    }
    assert {name: share for name, share in shares.items() if share < 0.99} == {}


def test_random_files_never_give_another_answer(dialect, seeds):
    rng = np.random.default_rng(0)
    patients = complete_patients(rng, 40).to_dict("records") + incomplete_patients(rng, 60)
    texts = [
        text for seed in seeds for text in (RandomFile(seed, True).text, LimitedFile(seed + 1, True).text)
    ]
    shares = [
        share_answered(dialect, KnowledgeBase(text, text), patients)
        for text in texts
        if "mamdani" not in text
    ]
    assert np.mean(shares) > 0.98


def test_every_band_of_an_unknown_input_is_tried_where_that_settles_an_answer(dialect):
    kb = KnowledgeBase("""
        input dm one of yes, no
        input age range 0 to 120
        output plan one of wait, refer by first match
        rule young: if dm is yes and age < 50 then plan is refer
        rule old: if dm is yes and age >= 50 then plan is refer
        rule other: if dm is no and age > 30 then plan is refer
        otherwise plan is wait
    """)
    patients = [{"dm": dm, "age": age} for dm in ("yes", "no", None, None) for age in (20, 70, None, ">40")]
    assert_same(dialect, kb, patients)
    assert kb.predict_one({"age": ">40"})["plan"] == "refer"


def test_awkward_cells_are_read_as_the_engine_reads_them(dialect):
    patients = [
        {name: str(cell) if type(cell) is bool else cell for name, cell in patient.items()}
        for patient in echo_patients(rare=False)
    ]
    # In lower case, `h` may be hours or a flag.
    patients = [
        own | {"hours": None} if str(own["hours"]).lower().endswith(" h") else own for own in patients
    ]
    assert_same(dialect, KnowledgeBase(ECHO), patients)


def test_a_rare_spelling_is_invalid_and_never_misread(dialect):
    kb, usual = KnowledgeBase(ECHO), echo_patients(rare=False)[20]
    numbers = [
        dict.fromkeys(("glucose", "heat", "cells", "hours"), cell) for cell in [*RARE_NUMBERS, "5 H", "5 h"]
    ]
    dates = [
        {"seen": cell} for cell in RARE_DATES if cell not in ("03/04/2024", "15.3.24", "2024-03-15 25:00")
    ]
    patients = [usual | own for own in [*numbers, *dates, {"seen": "2024-03-15 13 pm"}]]
    assert 0 <= share_answered(dialect, kb, patients) < 1
    (row,) = in_sql(dialect, kb, [usual | {"seen": "03/04/2024"}])
    assert row["status"] == "invalid"


@pytest.mark.parametrize(
    ("kind", "cell"), [("REAL", 36.1), ("DECIMAL(4, 1)", Decimal("36.1")), ("SMALLINT", 37)]
)
def test_columns_may_have_any_type(dialect, kind, cell):
    cell = float(cell) if dialect == "sqlite" else cell
    truths = [(True, True), (True, False), (False, True), (None, True)]
    patients = [{"heat": own, "smoker": smoker, "sex": sex} for own in (cell, None) for smoker, sex in truths]
    assert_same(
        dialect, KnowledgeBase(SMALL), patients, {"heat": kind, "smoker": "BOOLEAN", "sex": "BOOLEAN"}
    )


def test_a_one_is_no_yes_and_a_nan_is_missing(dialect):
    patients = [{"heat": heat, "smoker": 1, "sex": 1} for heat in (37, 20, np.nan, np.inf)]
    assert_same(dialect, KnowledgeBase(SMALL), patients)


def test_dates_may_be_dates_or_timestamps(dialect):
    kb = KnowledgeBase("input born date\ninput seen date\noutput age = years from born to seen")
    spell = str if dialect == "sqlite" else lambda own: own
    patients = [
        {"born": spell(date(1960, 2, 29)), "seen": spell(datetime(2023, *day, 23, 30))}
        for day in ((2, 28), (3, 1))
    ]
    assert [row["age"] for row in in_sql(dialect, kb, patients, {"born": "DATE", "seen": "TIMESTAMP"})] == [
        62,
        63,
    ]


def test_columns_units_and_missing_codes_apply(dialect):
    patients = [
        {"Temp": heat, "smokes": "y", "sex": sex} for heat in (96.98, 96.97, 999, 37, None) for sex in (1, 0)
    ]
    options = {
        "columns": {"heat": "Temp", "smoker": "smokes"},
        "units": {"Temp": "F"},
        "missing": {"Temp": 999, "sex": 0},
    }
    kb = KnowledgeBase(SMALL)
    assert_same(dialect, kb, patients, **options)
    assert_same(
        dialect,
        kb,
        [{"T [F]": "96.98", "sex": 1}, {"T [F]": "35 C", "sex": 1}],
        columns={"heat": "T [F]", "smoker": None},
    )
    assert in_sql(dialect, kb, patients, prefix="our ", **options)[0]["our fever"] == 1


def test_text_from_the_file_stays_text(dialect):
    # Spark can't be kept from reading `${` in a name.
    text = HOSTILE.replace('"${env:HOME} $$"', '"${env:HOME} $$" = "${x}"', 1).replace("${env:HOME} $$", "$$")
    kb = KnowledgeBase(text if dialect == "spark" else HOSTILE)
    assert_same(dialect, kb, HOSTILE_PATIENTS)
    assert query(dialect, kb.export("sql", dialect=dialect, cases=True).text)[1] == []


def test_the_cases_of_the_files_pass(dialect, files_for_dialect):
    for kb in (kb for kb in [*files_for_dialect, fuzzykb.load("aki")] if kb.model.cases):
        assert query(dialect, kb.export("sql", dialect=dialect, cases=True).text)[1] == [], kb.name


def test_failing_cases_are_returned(dialect):
    kb = KnowledgeBase(
        SMALL
        + """output twice = 2 * heat
        case "right": heat = "100.4 F", smoker = yes, sex = male expect fever is yes expect twice = 76
        case "wrong class": heat = 30 expect fever is yes expect twice = 60.5 within 0.5
        case "wrong status and number": heat = 40 expect fever is ok expect twice = 81"""
    )
    names, rows = query(dialect, kb.export("sql", dialect=dialect, cases=True).text)
    assert names == ["case", "line", "output", "expected", "found", "status"]
    assert [(*row[:4], row[4] and float(row[4]), row[5]) for row in rows] == [
        ("wrong class", 10, "fever", "yes", 0, "default"),
        ("wrong status and number", 11, "fever", "status ok", None, "undetermined"),
        ("wrong status and number", 11, "twice", "81", 80, "ok"),
    ]


def test_a_time_to_an_event_and_its_card_agree(dialect):
    scorecard = fuzzykb.learn(cohort(), **FOLLOW_UP)
    patients = [
        {"marker": marker, "smoker": smoker} for marker in (None, 3, 45, 70, 900) for smoker in ("yes", None)
    ]
    for kb in (scorecard, fuzzykb.card(scorecard)):
        assert_same(dialect, kb, patients)


@pytest.mark.parametrize("name", ["athena", "databricks", "snowflake", "trino"])
def test_an_untested_dialect_says_so_and_gives_its_check(name):
    sqlglot = pytest.importorskip("sqlglot")
    kb = KnowledgeBase(SMALL + 'case "hot": heat = 39, smoker = yes, sex = male expect fever is yes')
    for cases in (False, True):
        text, notes = kb.export("sql", dialect=name, cases=cases)
        assert notes[0].startswith(f"UNTESTED on {name}") and f"\n-- {notes[0]}\n" in text
        assert sqlglot.parse_one(text, read=name).key == "select"


def test_trinos_query_agrees_once_it_is_translated_for_duckdb():
    sqlglot, kb = pytest.importorskip("sqlglot"), fuzzykb.load("curb65")
    patients = patients_for(kb, 40, 0.1) * 2
    make_table("duckdb", patients)
    texts = [kb.export("sql", dialect="trino", cases=cases).text for cases in (False, True)]
    (names, rows), (_, failing) = (
        query("duckdb", sqlglot.transpile(own, "trino", "duckdb")[0]) for own in texts
    )
    added = 1 + len(kb.model.inputs)
    found = [dict(zip(names[added:], row[added:], strict=True)) for row in sorted(rows)]
    assert (found, failing) == ([nearly(without_details(kb.predict_one(own))) for own in patients], [])


def test_the_query_can_be_filtered_and_a_table_may_be_empty_or_repeat_its_rows(dialect):
    kb = fuzzykb.load("pima")
    patients = patients_for(kb, 20, 0.2) * 2
    text = kb.export("sql", dialect=dialect).text
    make_table(dialect, patients)
    assumed = sum(kb.predict_one(patient)["status"] == "assumed" for patient in patients)
    assert (
        query(dialect, f"SELECT COUNT(*) FROM (\n{text}) AS a WHERE status = 'assumed'")[1]
        == [(assumed,)]
        != [(0,)]
    )
    assert query(dialect, f"SELECT * FROM (\n{text}) AS a WHERE n < 0")[1] == []


def many_rules(count):
    rng = np.random.default_rng(0)
    lines = [f"input x{at} range 0 to 10 assume 5 usually 4 to 6" for at in range(12)]
    lines = [f"{line}\n  term low = falls(2, 6)\n  term high = rises(4, 8)" for line in lines]
    lines.append("output y one of a, b by single winner")
    for at in range(count):
        tests = " and ".join(
            f"x{own} is {rng.choice(['low', 'high'])}" for own in rng.choice(12, 3, replace=False)
        )
        lines.append(
            f"rule r{at}: if {tests} then y is {'ab'[at % 2]} with certainty {rng.uniform(0.5, 1):.3f}"
        )
    return KnowledgeBase("\n".join(lines))


def test_the_text_grows_linearly_with_the_rules():
    pytest.importorskip("sqlglot")
    small, middle, large = (
        len(many_rules(count).export("sql", dialect="sqlite").text) for count in (20, 60, 100)
    )
    assert large - middle < 1.3 * (middle - small)


def test_sparks_steps_are_nested_so_that_few_are_named_and_none_is_lost():
    kb = fuzzykb.load("curb65")
    text = kb.export("sql", dialect="spark").text
    named = re.findall(r"`([^`]+)` AS \($", text, re.MULTILINE)
    nested = re.findall(r"\) AS `([^`]+, step \d+)`$", text, re.MULTILINE)
    numbers = sorted(int(own.split()[-1]) for own in named + nested if own.startswith("other patients, step"))
    assert numbers == list(range(1, len(numbers) + 1))
    assert len(named) < 10 < len(nested)


def test_two_hundred_rules_fit_each_database(dialect, is_thorough):
    kb = many_rules(200 if is_thorough else 10)
    assert_same(dialect, kb, patients_for(kb, 30, 0.05))


def test_the_command_names_the_file_its_steps_and_the_table(run):
    pytest.importorskip("sqlglot")
    result = run(
        "export",
        "news2",
        "--to",
        "sql",
        "--dialect",
        "postgres",
        "--table",
        "ward.obs",
        "--column",
        "pulse=hr",
    )
    identity = fuzzykb.load("news2").identity
    for words in (*identity, 'FROM "ward"."obs" ', '."hr"', 'AS "respiration_points"', 'AS "greatest total"'):
        assert words in result.stdout
    assert (
        'FROM "a; DROP TABLE b" '
        in run("export", "ada", "--to", "sql", "--dialect", "sqlite", "--table", "a; DROP TABLE b").stdout
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "needs a --dialect"),
        ({"dialect": "oracle"}, '"oracle" is not a dialect that it can write'),
        ({"dialect": "trino"}, "no cases, by which to check the untested dialect trino"),
        ({"dialect": "duckdb", "columns": {"heet": "t"}}, 'Did you mean "heat"'),
        ({"dialect": "duckdb", "units": {"heat": "kg"}}, "no conversion is known"),
        ({"dialect": "duckdb", "patient": "id"}, "both --patient COL and --time COL"),
        ({"dialect": "duckdb", "cases": True}, "has no cases"),
        ({"dialect": "duckdb", "tabel": "t"}, '"tabel" is not an option'),
    ],
)
def test_what_cannot_be_followed_is_refused(options, words):
    pytest.importorskip("sqlglot")
    with pytest.raises(fuzzykb.FuzzyKBError, match=re.escape(words)):
        KnowledgeBase(SMALL).export("sql", **options)


def test_mamdani_is_refused_by_name_and_only_sql_takes_options():
    pytest.importorskip("sqlglot")
    kb = KnowledgeBase(
        "input x\noutput tip by mamdani range 0 to 9\n term t = rises(1, 5)\nrule r: if x > 1 then tip is t"
    )
    with pytest.raises(fuzzykb.FuzzyKBError, match="Line 2: tip is by mamdani"):
        kb.export("sql", dialect="duckdb")
    with pytest.raises(fuzzykb.FuzzyKBError, match="only an export to SQL takes units"):
        kb.export("js", units={"x": "kg"})

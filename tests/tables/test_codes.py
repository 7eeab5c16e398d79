"""Missing codes, nominal codes, limits, grades and rare categories."""

import numpy as np
import pandas as pd
import pytest

import fuzzykb
from fuzzykb.errors import FuzzyKBError
from fuzzykb.model import Category
from fuzzykb.tables import TableOptions, prepare

ROWS = 400


def rng():
    return np.random.default_rng(1)


def table(x=None, y=None):
    own = np.random.default_rng(0)
    frame = pd.DataFrame({"x": x} if x is not None else {}, index=range(ROWS))
    return frame.assign(other=own.normal(50, 9, ROWS), ill=own.integers(2, size=ROWS) if y is None else y)


def declared(x, **options):
    return prepare(table(x), TableOptions(**options)).inputs[0]


def with_cells(values, *cells, each=20):
    return [*np.repeat(np.array(cells, object), each), *list(values)[each * len(cells) :]]


def labels(variable):
    return [category.label for category in variable.categories]


BMI = rng().normal(27, 4, ROWS).round(1)
CHOLESTEROL = rng().normal(240, 50, ROWS).round()
AGE = rng().normal(60, 11, ROWS).round().clip(20, 92)
SCALE = rng().integers(1, 6, ROWS)
SKEWED = rng().lognormal(5.5, 0.9, ROWS).round()


@pytest.mark.parametrize(
    ("values", "codes", "each"),
    [
        (BMI, (777, 999), 20),
        (BMI, (-9,), 80),
        (BMI, (-1,), 5),
        (BMI, (99.9,), 5),
        (BMI, (-32768, 1111), 5),
        (BMI, ("—",), 5),
        (BMI, (-9, 999), 1),
        (CHOLESTEROL, (999,), 40),
        (CHOLESTEROL, (8888, 9998, 9999), 2),
        (AGE, (99,), 40),
        (SCALE, (7, 9), 10),
        (SCALE, (-9, -8), 10),
        (SCALE % 2, (9,), 1),
        (rng().poisson(6, ROWS), (-1,), 30),
        (SKEWED, (999,), 30),
        (rng().normal(0, 4, ROWS).round(), (-99,), 10),
        (BMI, ("not done",), 30),
        (rng().choice(["yes", "no"], ROWS), (-9,), 10),
    ],
)
def test_a_code_for_missing_is_found(values, codes, each):
    dataset = prepare(table(with_cells(values, *codes, each=each)))
    assert dataset.inputs[0].missing == codes
    assert np.isnan(dataset.values[0]).sum() == each * len(codes)


@pytest.mark.parametrize(
    "values",
    [
        with_cells(rng().normal(0, 3, ROWS).round().clip(-8, 8), -9, each=4),  # base excess
        with_cells(rng().normal(0, 1, ROWS).round(), -9, each=3),
        rng().normal(97, 2, ROWS).round().clip(70, 99),  # saturation
        with_cells(rng().integers(1, 10, ROWS) * 10, 99),  # Karnofsky's scale
        rng().choice([0, 30, 50, 70, 90, 99, 100], ROWS),  # stenosis
        rng().integers(-1, 2, ROWS),
        rng().integers(0, 10, ROWS),
        rng().choice([3, 6, 7], ROWS),
        rng().choice([0, 1, 2, 3, 7], ROWS),  # days a week
        with_cells(np.repeat(range(6), [150, 130, 80, 30, 8, 2]), 9, each=1),
        with_cells(SKEWED, 999, each=1),
        with_cells(AGE, 99, each=1),
    ],
)
def test_a_real_value_is_no_code(values):
    assert declared(values).missing == ()


def test_a_heap_that_may_be_a_ceiling_is_asked_about():
    values = rng().lognormal(6, 0.9, ROWS).round().clip(0, 999)
    with pytest.raises(FuzzyKBError, match="--missing x=999, or --missing x=none"):
        declared(values)
    assert declared(values, missing={"x": "999"}).missing == (999,)
    assert declared(values, missing={"x": "none"}).missing == ()


def test_any_code_can_be_declared_and_the_file_keeps_it(run, clinic):
    clinic.loc[:29, "sugar"], clinic.loc[30:39, "smoker"], clinic.loc[40:49, "ill"] = 150, "X", 2
    clinic.to_csv("c.csv", index=False)
    result = run(
        "learn", "c.csv", "--missing", "sugar=150,151", "--missing", "smoker=X", "--missing", "ill=2"
    )
    model = fuzzykb.KnowledgeBase(result.stdout).model
    assert [model.variables[name].missing for name in ("sugar", "smoker")] == [(150, 151), ("X",)]
    assert (labels(model.variables["smoker"]), labels(model.outputs[0])) == (["no", "yes"], [0, 1])


@pytest.mark.parametrize(
    ("y", "code"),
    [(rng().integers(2, 14, ROWS), 999), (SCALE % 2, -9), (rng().choice(["yes", "no"], ROWS), "Unknown")],
)
def test_a_code_in_the_target_is_no_label(y, code):
    assert prepare(table(y=with_cells(y, code))).rows.tolist() == list(range(20, ROWS))


@pytest.mark.parametrize(
    ("others", "dashes", "expected"),
    [
        (["hyper", "hypo"], 300, ["-", "hyper", "hypo"]),
        (["sick"], 30, ["-", "sick"]),
        (["+"], 200, ["+", "-"]),
        ([1, 2], 300, [1, 2, "-"]),
        (["hyper", "hypo"], 3, ["hyper", "hypo"]),
        (["healthy", "ill"], 300, ["healthy", "ill"]),
        ([0, 1], 100, [0, 1]),
    ],
)
def test_a_dash_is_a_class_where_no_other_class_means_healthy(others, dashes, expected):
    y = with_cells(others * ROWS, "-", each=dashes)[:ROWS]
    assert labels(prepare(table(y=y)).target) == expected


def test_a_long_dash_is_judged_likewise():
    for others, expected in ((["A", "B"], ["A", "B", "–"]), (["no", "yes"], ["no", "yes"])):
        assert labels(prepare(table(y=with_cells(others * 200, "–", each=250))).target) == expected


def test_a_dash_that_may_be_either_is_asked_about():
    frame = table(y=with_cells(["A", "B"] * 200, "-", each=50))
    with pytest.raises(FuzzyKBError, match=r"--keep ill.*--missing ill=-"):
        prepare(frame)
    assert fuzzykb.evaluate(frame, keep="ill", folds=2).classes == ["-", "A", "B"]
    assert fuzzykb.evaluate(frame, missing={"ill": "-"}, folds=2).classes == ["A", "B"]


@pytest.mark.parametrize(
    ("values", "are_codes"),
    [
        (["0389", "0410", "2500", "4280"], True),
        ([389, 410, 2500, 4280, 4860, 5849], True),
        (["038.9", "410.1", "428.0", "V45.81"], True),
        ([250.01, 410.1, 428.0, 486.0], True),
        ([125, 250, 500, 875, 1000], False),
        ([128, 256, 1024, 4096], False),
        ([88.4, 97.2, 106.1, 114.9, 132.6], False),
        ([*range(1990, 2000), 2008], False),
        ([f"{hour:02}" for hour in range(24)], False),
    ],
)
def test_codes_of_diagnoses_are_categories(values, are_codes):
    variable = declared([values[at] for at in rng().integers(len(values), size=ROWS)])
    assert set(labels(variable)) == (set(values) if are_codes else set())


@pytest.mark.parametrize("values", [["<0.01"] * 9 + [0.02, 0.03, 0.2], ["<5"] * 9 + [40, 70], [1, 2, ">900"]])
def test_results_beyond_a_limit_leave_a_column_numeric(values):
    dataset = prepare(table([values[at % len(values)] for at in range(ROWS)]))
    assert not dataset.inputs[0].categories
    assert not np.isnan(dataset.values[0]).any()


@pytest.mark.parametrize(
    ("word", "each", "code"),
    [("4 (anaplastic)", 12, 4), ("anaplastic; Grade IV", 1, 4), ("anaplastic", 12, None)],
)
def test_a_grade_in_words_is_a_grade(word, each, code):
    variable = declared(with_cells(SCALE % 3 + 1, word, each=each))
    assert variable.categories == (Category(1), Category(2), Category(3), Category(word, code))


def test_a_third_grade_in_words_is_a_grade():
    assert labels(declared(with_cells(SCALE % 2 + 1, "3 - poor", each=4))) == [1, 2, "3 - poor"]


def test_the_sickest_on_a_heavy_tail_are_real():
    tsh = with_cells(rng().lognormal(0.5, 0.8, ROWS).round(2), 410, 500, each=1)
    thyroxine = with_cells(rng().lognormal(4.5, 0.45, ROWS).round(), 2, 3, each=1)
    sodium = with_cells(rng().normal(139, 4, ROWS).round(), 4.5, 1390, each=1)
    assert [np.isnan(prepare(table(x)).values[0]).sum() for x in (tsh, thyroxine, sodium)] == [0, 0, 2]


def test_a_category_of_a_few_patients_is_not_named_and_they_get_no_answer():
    jobs = np.array(
        with_cells(rng().choice(["nurse", "miner", "clerk"], ROWS), "astronaut", "bishop", each=2)
    )
    frame = table(jobs, (jobs == "miner") ^ (rng().random(ROWS) < 0.1))
    kb = fuzzykb.learn(frame)
    assert "miner" in kb.text
    assert not any(job in kb.text + "".join(kb.notes) for job in ("astronaut", "bishop"))
    assert kb.predict(frame[:4])["status"].tolist() == ["invalid"] * 4
    assert "astronaut" in labels(declared(jobs, keep="x"))
    assert "severe" in labels(declared(with_cells(["mild", "moderate"] * 200, "severe", each=1)))


def test_one_patient_s_many_visits_leave_a_category_rare():
    jobs = np.repeat(["astronaut", *["nurse", "miner", "clerk"] * 13], 10)
    frame = table(jobs).assign(patient_id=np.repeat(range(40), 10))
    assert labels(prepare(frame, TableOptions(target="ill")).inputs[0]) == ["clerk", "miner", "nurse"]


@pytest.mark.parametrize(
    ("middle", "spread", "decimals", "codes"),
    [
        (0, 3, 1, (-9,)),
        (0, 3, 0, (-9,)),
        (0, 1, 2, (-9, -8)),
        (0, 60, 0, (-99,)),
        (27, 4, 1, (255,)),
        (27, 4, 1, (-999.25,)),
    ],
)
def test_a_heap_is_a_code_among_real_negatives_or_far_from_all(middle, spread, decimals, codes):
    values = rng().normal(middle, spread, ROWS).round(decimals)
    assert declared(with_cells(values, *codes, each=30)).missing == codes


@pytest.mark.parametrize("spread", [2, 3, 4, 6, 9])
def test_a_base_excess_has_no_codes(spread):
    for seed in range(10):
        assert declared(np.random.default_rng(seed).normal(-3, spread, ROWS).round()).missing == ()


def test_na_beside_other_initials_may_be_a_class():
    frame = table(y=rng().choice(["NA", "AD", "MCI"], ROWS))
    with pytest.raises(FuzzyKBError, match=r"--keep ill.*--missing ill=NA"):
        prepare(frame)

    def classes(frame, **options):
        return [category.label for category in prepare(frame, TableOptions(**options)).target.categories]

    assert classes(frame, keep="ill") == ["AD", "MCI", "NA"]
    assert classes(frame, missing={"ill": "NA"}) == ["AD", "MCI"]
    assert classes(frame.assign(other=frame["other"].shift())) == ["AD", "MCI"]  # as R writes its gaps
    assert classes(table(y=rng().choice(["NA", "yes", "no"], ROWS))) == ["no", "yes"]


def test_na_in_an_input_can_be_kept():
    regions = rng().choice(["NA", "EU", "AS"], ROWS)
    assert "--keep x" in " ".join(prepare(table(regions)).notes)
    assert [category.label for category in declared(regions, keep="x").categories] == ["AS", "EU", "NA"]


def test_a_rare_finding_is_declared():
    cells = with_cells(rng().choice(["Normal", "Overweight"], ROWS), "Obese", each=2)
    assert Category("Obese") in declared(cells).categories

"""Neither a report nor a learned file says anything of a few patients, however many rows they have."""

import re

import numpy as np
import pandas as pd
import pytest
from cohorts import FOLLOW_UP, cohort
from ward import RULES, words

import fuzzykb
from fuzzykb.engine import Engine
from fuzzykb.report.charts import Charts
from fuzzykb.report.cohort import Cohort
from fuzzykb.report.floors import RowFloor, pooled_bins, rounded_categories

WARD = fuzzykb.KnowledgeBase(RULES)


@pytest.fixture
def people(clinic):
    return clinic[:61].assign(patient_id=[f"P{at:03}" for at in range(61)])


def seen_often(frame, often, visits=12):
    """The patients on the rows `often` have several visits, which differ a little."""
    more = [frame[often].assign(noise=frame["noise"][often] + at / 100) for at in range(1, visits)]
    return pd.concat([frame, *more], ignore_index=True)


def everything_in(report):
    return report.to_html(), report.files()


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("visits", [1, 12])
def test_a_report_is_the_same_whoever_the_few_ill_patients_are(people, count, visits):
    table = seen_often(people, people.index < 8, visits)
    first, second = (
        fuzzykb.Report(WARD, table.assign(ill=1 * table["patient_id"].isin(ill)), review=True)
        for ill in (people["patient_id"][:count], people["patient_id"][4 : 4 + count])
    )
    assert everything_in(first) == everything_in(second)
    text = words(first.to_html())
    assert "Fewer than 5 patients have sick" in text and not re.search("Precision|sensitivity", text)


def test_so_is_a_report_on_a_few_events():
    knowledge, table = fuzzykb.learn(cohort(), **FOLLOW_UP), cohort(100)
    table = seen_often(table.assign(patient_id=[f"P{at:03}" for at in table.index]), table.index < 8)
    first, second = (
        fuzzykb.Report(knowledge, table.assign(event=1 * table["patient_id"].isin(ill)), review=True)
        for ill in (table["patient_id"][:4], table["patient_id"][4:8])
    )
    assert everything_in(first) == everything_in(second) and not first.curves()


def test_so_is_a_report_on_histories(people):
    table = seen_often(people, people.index < 8).assign(t=pd.date_range("2024-01-01", periods=149))
    first, second = (
        fuzzykb.Report(
            WARD, table.assign(ill=1 * (table["patient_id"] == ill)), patient="patient_id", time="t"
        )
        for ill in ("P000", "P001")
    )
    assert words(first.to_html()) == words(second.to_html())
    assert "61 patients in 149 rows" in words(first.to_html())


def test_a_report_is_the_same_whatever_became_of_the_few_with_a_rare_answer(people):
    is_odd = people.index < 3
    table = people.assign(sugar=np.where(is_odd, 300, 90))
    first, second = (
        fuzzykb.Report(
            WARD, seen_often(table.assign(ill=table["ill"].mask(is_odd, ill)), is_odd), review=True
        )
        for ill in (0, 1)
    )
    assert everything_in(first) == everything_in(second)
    text = words(first.to_html())
    assert "Fewer than 5 patients get the answer sick" in text and "on 58 rows" in text


@pytest.mark.parametrize("visits", [1, 12])
def test_or_of_the_few_with_no_answer(people, visits):
    is_blank = people.index < 2
    table = people.assign(sugar=people["sugar"].mask(is_blank))
    first, second = (
        fuzzykb.Report(WARD, seen_often(table.assign(ill=table["ill"].mask(is_blank, ill)), is_blank, visits))
        for ill in (0, 1)
    )
    assert first.to_html() == second.to_html()
    text = words(first.to_html())
    assert "Fewer than 5 patients get no answer" in text and f"no answer for {2 * visits} of" in text
    assert "answered 1.000" not in text and "without a label" not in text


GUESSING = fuzzykb.KnowledgeBase(
    "format 2\n" + RULES.replace("range 20 to 400", "range 20 to 400 assume 115 usually 80 to 200")
)


@pytest.mark.parametrize("visits", [1, 12])
@pytest.mark.parametrize("smokers", [1, 4, 5])
def test_or_of_the_few_with_a_rare_guess(people, smokers, visits):
    # Twelve have no sugar. At the 115 that stands in, the smokers among them are guessed sick and the rest well.
    is_smoker = people.index < smokers
    table = people.assign(
        sugar=people["sugar"].mask(people.index < 12), smoker=np.where(is_smoker, "yes", "no")
    )
    reports = []
    for ill in (0, 1):  # a smoker and another of the twelve swap outcomes
        table.loc[[0, 11], "ill"] = ill, 1 - ill
        reports.append(fuzzykb.Report(GUESSING, seen_often(table, table.index.isin([0, 11]), visits)))
    first, second = (own.tables()["figures"].round(9) for own in reports)
    assert first.equals(second) == (smokers < 5)
    text = words(reports[0].to_html())
    assert ("With guesses" in text) == (smokers == 5) == ("figures with guesses are left out" not in text)


def test_or_of_the_one_with_no_risk():
    knowledge, table = fuzzykb.learn(cohort(), **FOLLOW_UP), cohort()[:200]
    is_blank = table.index == 0
    table = table.assign(**{own.name: table[own.name].mask(is_blank) for own in knowledge.model.inputs})
    first, second = (
        fuzzykb.Report(knowledge, table.assign(event=table["event"].mask(is_blank, event))).to_html()
        for event in (0, 1)
    )
    assert first == second and "Fewer than 5 patients get no answer" in first and "Harrell" in first


def test_training_data_is_recognised_though_labels_are_left_out(clinic):
    table = clinic[["sugar", "ill"]].assign(sugar=clinic["sugar"].mask(clinic.index < 2))
    text = words(fuzzykb.Report(fuzzykb.learn(table, "ill"), table).to_html())
    assert "Fewer than 5 patients get no answer" in text and "on their training data" in text


def charts_of(table):
    patients = pd.factorize(table["patient_id"])[0]
    return Charts(WARD.model, Cohort(Engine(WARD.model), table, patients=patients))


def test_a_rare_category_does_not_show_which_class_has_it(people):
    table = people.assign(ill=people.index % 2, smoker=np.where(people.index == 1, "yes", "no"))
    well, sick = charts_of(table).chart("smoker").bars
    assert np.isnan([well.shares[0], sick.shares[0]]).all()


def test_no_count_says_that_the_patient_with_a_blank_is_in_a_small_class(people):
    table = people.assign(ill=1 * (people.index < 7))
    notes = {
        charts_of(table.assign(sugar=table["sugar"].mask(table.index == at))).chart("sugar").note
        for at in (0, 30)
    }
    assert len(notes) == 1


def test_a_patient_who_came_often_moves_no_bar_or_axis(people):
    table = people.assign(sugar=people["sugar"].mask(people.index == 0, 390))
    once, often = charts_of(table), charts_of(seen_often(table, table.index < 2, 40))
    assert once.axis("sugar") == often.axis("sugar")
    for name in ("sugar", "smoker"):
        for first, second in zip(once.chart(name).bars, often.chart(name).bars, strict=True):
            assert first.shares == pytest.approx(second.shares)


def test_no_step_of_a_curve_is_one_patient_s(people):
    table = people.assign(sugar=np.linspace(101, 139, 61), smoker="no", ill=people.index % 2)
    curves = fuzzykb.Report(WARD, table).curves()
    false, true = curves["roc"].axes[0].lines[1].get_data()
    assert np.diff(31 * false + 30 * true).round().min() == 5
    # The two with the highest scores have different labels, and no curve says which is which.
    swapped = fuzzykb.Report(WARD, table.assign(ill=[*table["ill"][:59], 0, 1])).curves()
    for name, line in (("roc", 1), ("decision", 0), ("calibration", 0)):
        assert (
            curves[name].axes[0].lines[line].get_xydata() == swapped[name].axes[0].lines[line].get_xydata()
        ).all()


@pytest.mark.parametrize("count", [9, 10])
def test_a_class_is_drawn_and_described_from_ten_patients(people, count):
    is_ill = people.index < count
    report = fuzzykb.Report(WARD, seen_often(people.assign(ill=1 * is_ill), is_ill), review=True)
    drawn = report.curves(), report.terms("sugar").axes[0].patches[1:], "ill sick" in report.review.cohort
    assert list(map(bool, drawn)) == [count == 10] * 3 and "sensitivity" in words(report.to_html())


@pytest.mark.parametrize("count", [9, 10])
def test_curves_over_time_need_ten_patients_with_the_event(count):
    table = cohort(100).assign(patient_id=[f"P{at:03}" for at in range(100)])
    is_ill = table.index < count
    table = seen_often(table.assign(event=1 * is_ill, time=table["time"].mask(is_ill, 300)), is_ill)
    assert bool(fuzzykb.Report(fuzzykb.learn(cohort(), **FOLLOW_UP), table).curves()) == (count == 10)


def test_a_tiny_table_leaves_no_trace(people):
    one, two, nine = (
        fuzzykb.Report(WARD, seen_often(rows, rows.index >= 0)).to_html()
        for rows in (people[:1], people[:2], people[1:10])
    )
    assert two == nine and "fewer than 10 patients" in two and "Coverage" not in one + two
    assert 'only one patient, to judge by "patient_id"' in words(one)
    assert "Coverage" in fuzzykb.Report(WARD, people[:10]).to_html()
    one_label = people.assign(ill=people["ill"].where(people.index == 0))
    assert "Precision" not in fuzzykb.Report(WARD, one_label).to_html()


def test_a_rule_that_fires_for_one_patient_gets_only_a_bound(people):
    is_smoker = people.index == 3
    table = seen_often(people.assign(smoker=np.where(is_smoker, "yes", "no")), is_smoker)
    # Four patients have at most 12 + 3 of the 72 rows, so 16 rows are surely five patients'.
    assert "with 10 points under 22.3% too few" in words(fuzzykb.Report(WARD, table).to_html())


@pytest.mark.parametrize(
    ("part", "whole", "text"),
    [(4, 100, "under 5%"), (5, 100, "5.0%"), (95, 100, "95.0%"), (96, 100, "over 95%"), (5, 9, "too few")],
)
def test_a_share_needs_five_on_each_side(part, whole, text):
    assert RowFloor(np.arange(100)).share(part, whole).words == text


def test_bars_of_few_patients_are_levelled_or_left_out():
    bins = np.repeat([0, 1, 2, 3, 5], [2, 4, 9, 7, 20])
    patients = np.minimum(np.arange(42), 22)  # the last bin is one patient's
    assert pooled_bins(bins, patients, 6).tolist() == [3, 3, 9, 7, 0, 0]
    rows = rounded_categories(np.repeat([0, 1, 2], [2, 17, 31]), np.arange(50), np.zeros(3, bool))
    assert rows.tolist() == pytest.approx([np.nan, 15, 30], nan_ok=True)


@pytest.mark.parametrize("method", ["scorecard", "aci", "daco", "anfis", "cosine"])
def test_a_learned_file_is_the_same_whoever_the_one_ill_patient_is(people, method):
    table = seen_often(people, people.index < 2)
    first, second = (
        fuzzykb.learn(table.assign(ill=1 * (table["patient_id"] == ill)), "ill", method).text
        for ill in ("P000", "P001")
    )
    assert re.sub(".*(Checksum|fingerprint).*", "", first) == re.sub(".*(Checksum|fingerprint).*", "", second)


def test_a_learned_file_has_no_category_note_or_span_of_a_few_patients(clinic):
    table = clinic.assign(patient_id=[f"P{at:03}" for at in clinic.index], ill=1 * (clinic.index >= 7))
    is_one = table.index == 0
    table["job"] = np.where(is_one, "astronaut", np.where(table.index < 30, "clerk", "farmer"))
    table["level"] = (table.index % 23 + 0.5).where(table.index >= 3)
    table.loc[:6, "sugar"] = np.arange(60, 67)
    learned = fuzzykb.learn(seen_often(table, table.index < 7), "ill", positive=1, force=["job", "sugar"])
    assert "farmer" in learned.text and "astronaut" not in learned.text
    assert "is blank" not in learned.text and not any(own.seen_in for own in learned.model.inputs)


@pytest.mark.parametrize("method", ["scorecard", "aci", "apriori", "anfis", "anfis-ga"])
@pytest.mark.parametrize("sign", [1, -1])
def test_no_term_stands_on_the_value_of_an_extreme_patient_who_came_often(method, sign):
    rng = np.random.default_rng(0)
    level = np.r_[83, rng.normal(0, 20, 79).round()]
    table = pd.DataFrame(
        {
            "patient_id": [f"P{at:03}" for at in range(80)],
            "sugar": 150 + sign * level,
            "noise": rng.normal(size=80).round(2),
            "ill": 1 * (level + rng.normal(0, 25, 80) > 10),
        }
    )
    model = fuzzykb.learn(seen_often(table, table.index == 0, 26), "ill", method).model
    terms = next(own.terms for own in model.inputs if own.name == "sugar")
    places = [at for term in terms for at in term.parameters[: 1 if term.shape == "gaussian" else None]]
    # Nobody else is over 40 from the middle on that side, and rounding may add a little.
    assert np.sort(level)[-2] <= 40 and max(sign * (at - 150) for at in places) <= 45


def test_a_note_on_blanks_counts_patients(clinic):
    table = clinic.assign(patient_id=[f"P{at:03}" for at in clinic.index], ill=1 * (clinic.index < 60))
    table["level"] = (table.index % 23 + 0.5).where((table.index < 30) | (table.index >= 70))
    text = fuzzykb.learn(seen_often(table, table.index == 30), "ill").text
    assert "It is 1 in 75% of the 40 patients where level is blank, against 8% of the rest" in text

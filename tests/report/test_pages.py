import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.metrics import roc_auc_score
from ward import CLASS, MAMDANI, MARKUP, NAME, RULES, TERM, points, with_markup, words

import fuzzykb

WARD = fuzzykb.KnowledgeBase(RULES)


def test_the_figures_agree_with_a_count_by_hand(clinic):
    text = words(fuzzykb.Report(WARD, clinic).to_html())
    firing, ill = ((clinic["sugar"] - 100) / 40).clip(0, 1), clinic["ill"] == 1
    assert f"sick with 40 points {firing.mean():.1%} {firing[ill].sum() / firing.sum():.1%}" in text
    assert f"sensitivity {(points(clinic)[ill] > 0).mean():.3f}" in text
    assert "Made up" in text and "1 of 1 case passed" in text and "training data" not in text


def test_the_curves_agree_with_their_formulas(clinic):
    clinic = clinic.assign(sugar=clinic["sugar"].round(-1))  # many share each score, so none is pooled
    curves = {name: f.axes[0].lines for name, f in fuzzykb.Report(WARD, clinic).curves().items()}
    chance, ill = 1 / (1 + 2 ** (-points(clinic) / 10)), clinic["ill"] == 1
    false, true = curves["roc"][1].get_data()
    assert np.trapezoid(true, false) == pytest.approx(roc_auc_score(ill, chance), abs=1e-3)
    given, observed = curves["calibration"][0].get_data()
    lowest = chance <= np.sort(chance)[39] + 1e-12
    assert (given[0], observed[0]) == pytest.approx((chance[lowest].mean(), ill[lowest].mean()))
    risks, benefits = curves["decision"][0].get_data()
    expected = [((chance >= t) & ill).mean() - ((chance >= t) & ~ill).mean() * t / (1 - t) for t in risks]
    assert benefits == pytest.approx(expected)


def test_terms_are_drawn_over_each_class_and_a_formula_over_its_values(clinic):
    knowledge = fuzzykb.KnowledgeBase(RULES + "let mmol = sugar / 18 term up = rises(5, 8)")
    report = fuzzykb.Report(knowledge, clinic)
    for name, scale, (start, full) in (("sugar", 1, (100, 140)), ("mmol", 18, (5, 8))):
        axes = report.terms(name).axes[0]
        xs, degrees = axes.lines[0].get_data()
        assert degrees == pytest.approx(np.interp(xs, [start, full], [0, 1]))
        for label, bars in enumerate(axes.patches):
            heights, edges, _ = bars.get_data()
            counts = np.histogram(clinic["sugar"][clinic["ill"] == label] / scale, edges)[0]
            is_full = counts >= 5  # the other bins are levelled
            assert is_full.sum() > 5
            assert heights[is_full] / heights.max() == pytest.approx(counts[is_full] / counts.max())
        assert len(axes.patches) == 2


def test_it_says_when_the_table_is_the_training_data(clinic):
    learned = fuzzykb.learn(clinic[:200], target="ill")
    assert "come from the training data" in fuzzykb.Report(learned, clinic[:200]).to_html()
    assert "come from the training data" not in fuzzykb.Report(learned, clinic[200:]).to_html()


def test_it_holds_no_row_needs_no_network_and_repeats_itself(run, clinic):
    table = clinic.assign(patient_id=[f"MRN{70000 + at}" for at in range(len(clinic))])
    table.loc[0, "sugar"] = 387
    table.to_csv("clinic.csv", index=False)
    Path("ward.rules").write_text(RULES)
    arguments = "report", Path("ward.rules").resolve(), "--data", "clinic.csv"
    page = run(*arguments).stdout
    assert not re.search(r"MRN|\b387\b|\b131\b", words(page)) and str(Path.cwd()) not in page
    assert not re.search(r'<script|<link|src=|href="[^#]|url\([^#]', page)
    assert page == run(*arguments).stdout


def test_a_handful_of_patients_is_not_drawn(clinic):
    report = fuzzykb.Report(WARD, clinic[:9])
    assert not report.terms("sugar").axes[0].patches and not report.curves()


def test_markup_stays_text(clinic):
    knowledge, table = fuzzykb.KnowledgeBase(MARKUP), with_markup(clinic)
    for made in (fuzzykb.Report(knowledge, table), fuzzykb.PatientReport(knowledge, table.iloc[0], "<u>")):
        page = made.to_html(True) if isinstance(made, fuzzykb.PatientReport) else made.to_html()
        assert not re.search(r"<(img|script|u|s|marquee)\b", page)
        assert NAME in words(page) and CLASS in words(page)
        assert TERM in words(page[page.index("<figure") :])


@pytest.mark.parametrize(("load", "curves"), [(load_iris, {"roc"}), (load_diabetes, set())])
def test_several_classes_and_numbers(load, curves):
    frame = load(as_frame=True).frame
    report = fuzzykb.Report(fuzzykb.learn(frame, target="target"), frame)
    assert set(report.curves()) == {"calibration", *curves}
    assert "Calibration." in report.to_html()


def test_findings_and_a_table_without_labels(clinic):
    knowledge = fuzzykb.KnowledgeBase(RULES.replace("expect ill is sick", "expect ill is well"))
    text = words(fuzzykb.Report(knowledge, clinic.drop(columns="ill")).to_html())
    assert "14 finding A case fails." in text and "raised" not in text and "but got" not in text
    assert "no labels" in text and "Precision" not in text


def test_the_page_of_one_patient(run):
    Path("ward.rules").write_text(RULES)
    text = words(run("explain", "ward.rules", "sugar=130", "smoker=yes", "--format", "html").stdout)
    assert f"The risk of sick is {1 / (1 + 2**-1.98):.1%}" in text and "high 0.75" in text
    assert "undetermined" in run("explain", "ward.rules", "--format", "html").stdout


def test_explaining_and_help_import_no_heavy_library():
    code = (
        "import sys; from fuzzykb.commands import main\n"
        "for words in (['--help'], ['explain', 'news2', 'age=50']): main(words, standalone_mode=False)\n"
        "assert not {'matplotlib', 'jinja2', 'starlette', 'pygraphviz'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_mamdani_output_has_its_terms_drawn(clinic):
    knowledge = fuzzykb.KnowledgeBase(MAMDANI)
    report = fuzzykb.Report(knowledge, clinic)
    xs, degrees = report.terms("dose").axes[0].lines[1].get_data()
    assert degrees == pytest.approx(1 / (1 + ((xs - 14) / 3) ** 4)) and xs[0] <= 0 and xs[-1] >= 20
    assert "then dose is large" in words(report.to_html())
    assert "dose" in fuzzykb.PatientReport(knowledge, {"sugar": 125}).figures()


def test_the_answer_is_the_centroid_of_the_shaded_set():
    page = fuzzykb.PatientReport(fuzzykb.KnowledgeBase(MAMDANI), {"sugar": 125})
    axes = page.figures()["dose"].axes[0]
    x, y = axes.collections[0].get_paths()[0].vertices.T
    cross = x[:-1] * y[1:] - x[1:] * y[:-1]
    centroid = ((x[:-1] + x[1:]) * cross).sum() / (3 * cross.sum())
    assert centroid == pytest.approx(page.explanation.outputs[0].answer, abs=0.05)
    assert axes.get_xlim() == (0, 20)

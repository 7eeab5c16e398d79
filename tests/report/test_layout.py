"""Pages measured in a browser: on a phone, on a laptop and on paper."""

from functools import cache

import long_names
import numpy as np
import pytest
from cohorts import FOLLOW_UP, cohort
from long_names import CLASSES, DEPTH, PAIN, PULSE, SEX, TERMS, VESSELS
from sklearn.datasets import load_breast_cancer

import fuzzykb

# A4 less the pages' margins of 14 mm, and 7 pt, in px.
A4_WIDTH, LEAST_IN_PRINT = 688, 7 * 96 / 72
A4, LETTER = (21, 29.7), (21.59, 27.94)


def named(classes):
    return fuzzykb.KnowledgeBase(long_names.rules(classes)), long_names.table(classes)


@cache
def timed():
    names = {"marker": PULSE, "smoker": SEX, "noise": DEPTH}
    frame = cohort().replace({"smoker": {"no": PAIN[1], "yes": PAIN[3]}}).rename(columns=names)
    return fuzzykb.learn(frame, **FOLLOW_UP), frame


def patient_page(knowledge, frame):
    return fuzzykb.PatientReport(knowledge, frame.iloc[0], "Zoë 山田").to_html(every_rule=True)


@cache
def biopsies():
    """So many inputs that a card is crowded."""
    frame = load_breast_cancer(as_frame=True).frame
    return fuzzykb.learn(frame, target="target", max_rules=20, force=list(frame.columns[:18])), frame


def card(knowledge, frame):
    return fuzzykb.card_sheet(fuzzykb.card(knowledge, frame))


PAGES = {
    "report of two classes": lambda: fuzzykb.Report(*named(2), review=True).to_html(),
    "report of six classes": lambda: fuzzykb.Report(*named(6)).to_html(),
    "report of times": lambda: fuzzykb.Report(*timed(), review=True, resamples=20, jobs=1).to_html(),
    "report of kidney": lambda: fuzzykb.Report(fuzzykb.load("kidney")).to_html(),
    "report of news2": lambda: fuzzykb.Report(fuzzykb.load("news2")).to_html(),
    "patient of six classes": lambda: patient_page(*named(6)),
    "patient of times": lambda: patient_page(*timed()),
    "patient of biopsies": lambda: patient_page(*biopsies()),
    "card of classes": lambda: card(*named(2)),
    "card of times": lambda: card(*timed()),
    "card of biopsies": lambda: card(*biopsies()),
}


@cache
def page(name):
    return PAGES[name]()


@pytest.fixture
def show(browser, tmp_path):
    def open_text(text, width):
        (path := tmp_path / f"{width}.html").write_text(text, "utf-8")
        browser.open(path.as_uri(), width)
        return browser

    return open_text


@pytest.mark.parametrize("name", PAGES)
def test_every_word_can_be_read_on_a_screen_and_on_paper(show, name):
    shown = show(page(name), 390)
    assert shown.layout_faults() == []
    shown.resize(1024, 700)
    assert shown.layout_faults() == []
    # A script can't measure a printed page, so the styles for paper are put on a screen of its width.
    as_printed = page(name).replace("@media print", "@media all").replace("@media screen", "@media print")
    assert show(as_printed, A4_WIDTH).layout_faults(LEAST_IN_PRINT) == []


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("card")])
def test_a_card_takes_one_sheet(show, name):
    shown = show(page(name), 1024)
    assert [shown.sheets(*paper) for paper in (A4, LETTER)] == [1, 1]


def test_each_name_is_whole_and_stands_beside_its_own_colour(show):
    shown = show(page("report of six classes"), 390)
    charts = " ".join(shown.texts("figure.chart")).replace("\u200b", "")
    assert all(name in charts for name in (DEPTH, VESSELS, PULSE, SEX, *TERMS, *PAIN))
    assert '\\"' not in shown.texts("main")[0]
    keys = shown.run("""return [...document.querySelectorAll("p.key > span")].map(entry => {
        const [swatch, whole] = [entry.firstElementChild, entry].map(part => part.getBoundingClientRect());
        return [entry.textContent, entry.firstElementChild.style.background, swatch.left - whole.left];
    })""")
    names, colours, indents = zip(*keys, strict=True)
    assert list(names) == CLASSES and len(set(colours)) == 6 and np.allclose(indents, 0)


def test_the_measure_finds_each_kind_of_fault(show):
    text = """<p style="font-size: 10px">tiny</p><p style="width: 500px">wide</p>
        <p style="position: absolute; top: 99px">one</p><p style="position: absolute; top: 99px">two</p>
        <p style="width: 20px; overflow: hidden">clipped</p><div class="key"><b>same</b> <b>same</b></div>
        <svg viewBox="0 0 400 40" width="100"><text y="20">scaled</text></svg>"""
    faults = " | ".join(show("<!doctype html>" + text, 390).layout_faults())
    for fault in (
        "10.0 px: tiny",
        "sideways",
        "overlap: one",
        "cut off: clipped",
        "twice: same",
        "4.0 px: scaled",
    ):
        assert fault in faults

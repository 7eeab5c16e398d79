"""The calculator page, in a browser the width of a phone."""

import base64
import re
import zlib

import pytest
from awkward import HOSTILE
from cohorts import FOLLOW_UP, cohort

import fuzzykb

WARD_ROUND = {
    "age": 70,
    "pregnant": "no",
    "respiration": 26,
    "SpO2": 93,
    "scale": 1,
    "breathing": "oxygen",
    "systolic": 98,
    "consciousness": "alert",
    "temperature": 38.4,
}


class Calculator:
    def __init__(self, browser, kb):
        self.browser, self._inputs = browser, kb.model.inputs

    def field(self, name):
        return f"#field-{[variable.name for variable in self._inputs].index(name)}"

    def enter(self, patient):
        for variable in (own for own in self._inputs if own.name in patient):
            cell, field = patient[variable.name], self.field(variable.name)
            if variable.categories:
                at = [category.label for category in variable.categories].index(cell)
                self.browser.run("arguments[0].focus()", self.browser.find(f"{field} [value='{at}']"))
                self.browser.press("SPACE")
            else:
                self.browser.find(f"{field} input").send_keys(str(cell))

    def says(self, words, where="#summary"):
        self.browser.find(where, words)


@pytest.fixture
def calculator(browser, tmp_path):
    def opened(kb):
        kb, path = fuzzykb.load(kb) if isinstance(kb, str) else kb, tmp_path / "page.html"
        path.write_text(kb.export("html").text, "utf-8")
        browser.open(path.as_uri(), 390, 844)
        return Calculator(browser, kb)

    yield opened
    assert browser.run("return window.faults") == []


def test_the_result_follows_the_typing_with_its_span_points_advice_and_source(calculator, browser):
    page = calculator("news2")
    page.enter(WARD_ROUND)
    assert browser.texts("#summary p") == [
        "NEWS2: could be 10 to 13",
        "Clinical risk: high",
        "1 missing: Pulse",
    ]
    page.enter({"pulse": 115})
    assert browser.texts("#summary p") == ["NEWS2: 12", "Clinical risk: high"]
    assert browser.texts("#result table:first-of-type td") == ["3", "2", "2", "2", "2", "0", "1", "12"]
    page.says("Emergency response", "#result .critical")
    for words in ("Royal College of Physicians", *fuzzykb.load("news2").identity):
        page.says(words, "body")
    browser.run("scrollTo(0, 0)")  # the summary floats over what has scrolled
    assert browser.layout_faults() == []


def test_a_unit_can_be_chosen_and_a_wrong_value_gives_no_answer(calculator, browser):
    page = calculator("ada")
    page.enter({"fasting_glucose": 7})
    browser.choose(f"{page.field('fasting_glucose')} select", "mmol/L")
    page.says("That is 126", page.field("fasting_glucose"))
    page.says("needs confirmation")
    page.enter({"fasting_glucose": "x"})
    page.says("Check ")
    browser.find(f"{page.field('fasting_glucose')} [aria-invalid=true]")
    assert "needs confirmation" not in browser.texts("#summary strong")


def test_a_half_typed_number_gives_no_answer_and_turns_red_only_when_it_is_left(calculator, browser):
    page = calculator("ada")
    for keys in ("5,", "."):  # the second would otherwise mean that the test was not done
        page.enter({"A1C": keys, "fasting_glucose": ""})
        page.says("not finished", page.field("A1C"))
        page.says("Check A1C")
        browser.find(f"{page.field('A1C')} input").clear()
    page.enter({"A1C": "1"})
    page.says("Check A1C")
    assert not browser.all("[aria-invalid=true]")
    page.enter({"A1C": "1,5"})
    page.says("needs confirmation")


@pytest.mark.parametrize(("language", "own", "other"), [("de-DE", ",", "."), ("en-GB", ".", ",")])
def test_three_decimals_are_read_after_the_phones_own_mark(calculator, browser, language, own, other):
    speaks = f"() => Object.defineProperty(navigator, 'language', {{value: '{language}'}})"
    script = browser.driver.script.add_preload_script(speaks)
    page = calculator(fuzzykb.KnowledgeBase("input x range 0 to 5000\noutput y = 1000 * x"))
    browser.driver.script.remove_preload_script(script["script"])
    page.enter({"x": f"1{own}025"})
    assert browser.texts("#summary strong") == ["1025"]
    browser.find("#field-0 input").clear()
    page.enter({"x": f"1{other}025"})
    page.says(f"Type 1025, or 1{other}0250 if you mean decimals.", "#field-0")
    assert browser.texts("#summary strong") == ["not known yet"]
    page.enter({"x": "0"})
    assert browser.texts("#summary strong") == ["1025"]


def test_a_likelier_unit_is_named_and_the_chosen_one_stays_for_the_next_patient(calculator, browser):
    page = calculator("kidney")
    page.enter({"creatinine": 420})
    page.says("Is it in µmol/L?", page.field("creatinine"))
    browser.choose(f"{page.field('ACR')} select", "mg/mmol")
    browser.click("[type=reset]")
    page.says("4 missing")
    page.enter({"ACR": 25})
    page.says("That is 221 mg/g", page.field("ACR"))


def test_the_summary_marks_an_answer_that_rests_on_an_assumed_value(calculator, browser):
    known = ("age", "pregnant", "respiration", "SpO2", "breathing")
    calculator("news2").enter({name: WARD_ROUND[name] for name in known})
    assert browser.texts("#summary p")[:2] == ["NEWS2: could be 6 to 19", "Clinical risk: high (assumed)"]


def test_it_works_by_keyboard_alone_and_every_control_has_a_name(calculator, browser):
    page = calculator("curb65")
    browser.press("TAB", "7", "0", "TAB", "TAB", "ARROW_RIGHT")
    page.says("CURB-65: could be 2 to 5")
    assert browser.find("#summary").aria_role == "status"
    assert all(control.accessible_name for control in browser.all("input, select, button, fieldset"))
    browser.run("arguments[0].focus()", browser.find("[type=reset]"))
    browser.press("ENTER")
    page.says("6 missing")


def test_nothing_is_stored_or_sent(calculator, browser):
    page = calculator("curb65")
    page.enter({"age": "70\n"})
    page.says("could be 1 to 5")
    traces = "return [localStorage.length, sessionStorage.length, document.cookie, location.search + location.hash]"
    assert browser.run(traces) == [0, 0, "", ""]
    assert browser.run("return performance.getEntriesByType('resource').length") == 0
    browser.driver.refresh()
    page.says("6 missing")


@pytest.mark.parametrize("name", ["news2", "apache2", "psi"])
def test_it_prints_on_one_sheet(calculator, browser, name):
    calculator(name).enter({"age": 70})
    pdf = base64.b64decode(browser.driver.print_page())
    # Firefox compresses its list of pages.
    packed = re.findall(rb"/ObjStm.*?stream\r?\n(.*?)endstream", pdf, re.DOTALL)
    assert len(re.findall(rb"/Type\s*/Page\b", b"".join([pdf, *map(zlib.decompress, packed)]))) == 1


def test_a_time_to_an_event_and_its_card_lead_with_the_risk(calculator, browser):
    scorecard, patient = fuzzykb.learn(cohort(), **FOLLOW_UP), {"marker": 45, "smoker": "yes"}
    for kb in (scorecard, fuzzykb.card(scorecard)):
        calculator(kb).enter(patient)
        lead = browser.texts("#summary p")[0]
        assert re.fullmatch(rf"The risk of .+ is {kb.predict_one(patient)['risk']:.1%}", lead)
        assert lead in str(kb.explain(patient))


def test_text_from_the_file_stays_text(calculator, browser):
    page = calculator(fuzzykb.KnowledgeBase(HOSTILE))
    page.enter({"__proto__": "</script>"})
    page.says("</script><script>alert(1)</script>", "h1")
    page.says("</script><img src=x onerror=alert(1)>", "#result")
    assert browser.run("return [document.scripts.length, document.images.length]") == [1, 0]

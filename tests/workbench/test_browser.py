"""Editing, and seeing what an edit does, in a browser."""

import re

import long_names
import pytest
from ward import CLASS, MARKUP, NAME, RULES, TERM, points, with_markup
from workbench_page import append, becomes, handle, is_in_view, text_of, type_at_end

import fuzzykb


def test_a_drag_rewrites_one_number_shows_who_flipped_and_is_one_undo(visit, clinic):
    page, text = visit(clinic), RULES
    page.mouse().click_and_hold(handle(page, "sugar high: full from")).perform()
    for _ in range(3):
        page.mouse().move_by_offset(22, 0).perform()
        text = page.until(lambda was=text: (now := text_of(page)) != was and now)
    page.mouse().release().perform()
    full = int(re.search(r"rises\(100, (\d+)\)", text)[1])
    assert full > 162 and text == RULES.replace("140", str(full))

    was, now, ill = points(clinic) > 0, points(clinic, full=full) > 0, clinic["ill"] == 1
    assert page.texts("#flipped") == [str((was != now).sum())]
    for title, among, right in (("Sensitivity", ill, True), ("Specificity", ~ill, False)):
        figures = re.findall(r"[\d.]+%", page.find(".tile", title).text)
        assert figures == [f"{(said[among] == right).mean():.1%}" for said in (now, was)]
    page.find("#summary", "Case “raised” now fails")

    at = clinic.index[was != now][1]
    page.click(f"[data-key='row {at + 1}']")
    page.find("body[aria-busy=false]")
    assert re.search("ill is well.*Saved file: .* so ill is sick", page.texts("#verdict")[0])
    assert page.find("[data-name=sugar]").get_property("value") == f"{clinic['sugar'][at]:g}"
    assert page.run("return document.documentElement.scrollHeight") <= 800
    page.press("CONTROL+z")
    becomes(page, RULES)
    assert page.texts("#flipped") == ["0"]


def test_the_nearest_point_takes_a_press(visit, file):
    terms = "  term low = triangle(60, 80, 100)\n  term mid = triangle(61, 83, 104)\n  term high"
    file.write_text(RULES.replace("  term high", terms), "utf-8")
    page = visit()
    for point in page.all("[role=slider]"):
        page.mouse().move_to_element(point).click().perform()
        assert page.driver.switch_to.active_element == point


def test_the_keyboard_alone_edits_and_saves(visit, clinic, file):
    page = visit(clinic)
    wanted = handle(page, "sugar high: full from")
    for _ in range(12):
        if page.driver.switch_to.active_element != wanted:
            page.press("TAB")
    page.press("ARROW_LEFT", "ARROW_LEFT", "PAGE_DOWN", "CONTROL+s")
    page.until(lambda: file.read_text("utf-8") == RULES.replace("140", "128"), lambda: text_of(page))
    page.find("#state", "Saved")
    page.find("#summary", "same as the saved file")
    assert [path.name for path in file.parent.iterdir()] == [file.name]


def test_an_error_is_in_view_and_named_and_is_not_saved(visit, clinic, file):
    text = RULES + "# filler\n" * 80 + "input age"
    file.write_text(text + " oops", "utf-8")
    page = visit(clinic)
    page.until(lambda: is_in_view(page, ".note.error"))
    page.find("#first-error", 'Line 95: "oops"')
    assert page.texts(".stale-mark") == ["Stale: the text has an error"] * 3
    append(page, "input age", "")
    page.press(*["BACKSPACE"] * 5)
    page.gone(".note.error, #first-error")
    assert page.texts(".stale-mark") == [""] * 3

    page.type("\n" * 12 + "input 7")
    page.until(lambda: is_in_view(page, ".cm-line:has(.is-wrong) + .note.error"))
    page.press("CONTROL+s")
    page.find("#alert", "Not saved: line 107 has an error")
    assert not page.all("[data-act=load]") and file.read_text("utf-8") == text + " oops"


def test_the_form_shows_just_the_values_that_the_answer_used(visit, clinic):
    page = visit(clinic)
    # In one step, so that the typing surely comes before the blank form's reply.
    page.run("""document.getElementById("blank").click();
        const field = document.querySelector("[data-name=sugar]");
        field.focus();
        document.execCommand("insertText", false, "1");""")
    page.type("30")
    page.find("#reasons", "130 mg/dL")
    assert [field.get_property("value") for field in page.all("[data-name]")] == ["130", ""]
    page.choose("[data-name=smoker]", "yes")
    page.find("#verdict", f"The risk of sick is {1 / (1 + 2**-1.98):.1%}")
    page.find(".cm-line", "fires 0.75")


def test_undo_in_the_form_leaves_the_text_alone(visit):
    page = visit()
    append(page, "input smoker", " # mine")
    for field in ("[data-name=smoker]", "[data-name=sugar]", "#every-rule"):
        page.find("body[aria-busy=false]")
        page.run("document.querySelector(arguments[0]).focus()", field)
        page.press("CONTROL+z", "CONTROL+z")
        assert "# mine" in text_of(page)


def test_search_completion_and_fixes_write_a_rule(visit, clinic):
    page = visit(clinic)
    page.click("#find")
    page.type("smoker")
    page.until(lambda: len(page.all(".cm-searchMatch")) == RULES.count("smoker"))
    page.press("ESCAPE")

    def complete(typed, offered):
        page.type(typed)
        page.click(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled) li", offered)

    type_at_end(page, "")
    complete("if su", "sugar")
    complete(" is h", "high")
    complete(" and oi", "noise")
    page.find(".cm-line", "input noise")
    complete(" is me", "medium")
    complete(" then il", "ill")
    page.type(" is sikc")
    for fix in ("Start with “rule sugar_high:”", "Write “sikc with 10 points”", "Write “sick”"):
        page.find("body[aria-busy=false]")
        page.click(".fixes button", fix)
    page.gone(".note.error")
    rule = "rule sugar_high: if sugar is high and noise is medium then ill is sick with 10 points"
    assert text_of(page).endswith(rule)


def test_a_rule_is_added_by_its_parts_and_the_patient_kept_as_a_case(visit, clinic):
    page = visit(clinic)
    page.click("#add-rule")
    page.choose("#clauses select", "noise")
    page.choose("#clauses [aria-label=Test]", "is high")
    page.click("#add-clause")
    page.choose("#clauses > :last-child select", "sugar")
    page.choose("#clauses > :last-child [aria-label=Test]", "is at least")
    page.find("#clauses > :last-child input").send_keys("126")
    page.find("[name=amount]").send_keys("7")
    page.click("#new-rule .primary")
    page.find("#new-rule .refusal", "Choose what ill is")
    page.choose("[name=word]", "sick")
    rule = "rule noise_high_sugar:\n  if noise is high and sugar >= 126\n  then ill is sick with 7 points"
    page.find("#preview", rule)
    page.click("#new-rule .primary")
    page.gone("dialog")
    assert rule in text_of(page) and "input noise" in text_of(page)
    page.click("#undo")
    becomes(page, RULES)

    page.click("#add-case")
    page.find("#summary", "2 of 2")
    page.click("#downloads summary")
    page.click("[data-download=report]")
    assert "2 of 2 cases passed" in page.downloaded("ward-report.html")


def test_markup_stays_text_and_an_emoji_shifts_no_edit(visit, clinic, file):
    file.write_text(MARKUP, "utf-8")
    page = visit(with_markup(clinic))
    page.run("arguments[0].focus()", page.all("[role=slider]")[-1])
    page.press("PAGE_UP")
    becomes(page, MARKUP.replace("140", "150"))
    page.choose("#among", "every")
    page.click("#every-rule")
    for part, text in (("#charts", TERM), ("#form", NAME), ("#list", CLASS), ("#reasons", "<marquee>")):
        page.find(part, text)
    page.find(".note.finding", "<h1>case")
    page.click("#add-rule")
    page.find("#clauses", NAME)
    assert page.texts(":is(main, dialog) :is(img:not(.cm-widgetBuffer), script, u, s, h1, marquee)") == []


@pytest.mark.parametrize("name", ["long names", "news2"])
def test_everything_can_be_read_on_a_phone_and_a_small_laptop(visit, file, name):
    file.write_text(fuzzykb.load(name).text if name == "news2" else long_names.rules(6), "utf-8")
    page = visit(None if name == "news2" else long_names.table(6))
    page.click("#every-rule")
    page.click("#add-case")
    page.find("#alert")
    for size in ((390, 800), (1024, 700), (1280, 800)):
        page.resize(*size)
        page.until(lambda: not page.layout_faults(), page.layout_faults)
        page.click("#add-rule")
        assert page.layout_faults() == []
        page.press("ESCAPE")
    assert '\\"' not in page.texts("#reasons")[0]

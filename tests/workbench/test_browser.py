"""What a user does, in chromium."""

import re
from pathlib import Path

from ward import CLASS, MARKUP, NAME, RULES, TERM, points, with_markup


def expect(locator):
    from playwright.sync_api import expect  # not installed by the extra `test`

    return expect(locator)


def text_of(page):
    page.wait_for_selector("body[aria-busy=false]")
    return "\n".join(
        page.locator(".cm-line").evaluate_all(
            """lines => lines.map(line => [...line.childNodes]
                .filter(part => !part.classList?.contains("note")).map(part => part.textContent).join(""))"""
        )
    )


def append(page, line, text):
    page.locator(".cm-line", has_text=line).click()
    page.keyboard.press("End")
    page.keyboard.type(text)


def test_a_drag_rewrites_one_number_shows_who_flipped_and_is_one_undo(visit, clinic):
    page = visit(clinic)
    box = page.get_by_role("slider", name="sugar high: full from").bounding_box()
    page.mouse.move(box["x"] + 6, box["y"] + 6)
    page.mouse.down()
    for shift in (30, 50, 70):
        page.mouse.move(box["x"] + shift, box["y"])
        text = text_of(page)
    page.mouse.up()
    full = int(re.search(r"rises\(100, (\d+)\)", text)[1])
    assert full > 162 and text == RULES.replace("140", str(full))

    was, now, ill = points(clinic) > 0, points(clinic, full=full) > 0, clinic["ill"] == 1
    expect(page.locator("#flipped")).to_have_text(str((was != now).sum()))
    for title, among, right in (("Sensitivity", ill, True), ("Specificity", ~ill, False)):
        figures = re.findall(r"[\d.]+%", page.locator(".tile", has_text=title).inner_text())
        assert figures == [f"{(said[among] == right).mean():.1%}" for said in (now, was)]
    expect(page.locator("#summary")).to_contain_text("Case “raised” now fails")
    expect(page.locator(".note.finding")).to_contain_text('Case "raised" fails')

    at = clinic.index[was != now][1]
    page.get_by_role("button", name=f"Row {at + 1}", exact=True).click()
    expect(page.locator("#verdict")).to_contain_text(
        re.compile("ill is well.*Saved file: .* so ill is sick", re.DOTALL)
    )
    expect(page.locator("[data-name=sugar]")).to_have_value(f"{clinic['sugar'][at]:g}")
    assert page.evaluate("document.documentElement.scrollHeight") <= 768

    page.get_by_role("button", name="Undo").click()
    assert text_of(page) == RULES
    expect(page.locator("#flipped")).to_have_text("0")


def test_the_keyboard_alone_edits_and_saves(visit, clinic, file):
    page = visit(clinic)
    for _ in range(4):  # the findings, the text, and two points
        page.keyboard.press("Tab")
    expect(page.get_by_role("slider", name="sugar high: full from")).to_be_focused()
    for key in ("ArrowLeft", "ArrowLeft", "PageDown", "Control+s"):
        page.keyboard.press(key)
    expect(page.locator("#state")).to_have_text("Saved")
    assert file.read_text("utf-8") == RULES.replace("140", "128")
    expect(page.locator("#summary")).to_contain_text("same as the saved file")
    assert [path.name for path in file.parent.iterdir()] == [file.name]


def test_an_error_stands_by_its_line_makes_results_stale_and_is_not_saved(visit, clinic, file):
    page = visit(clinic)
    append(page, "input smoker", " oops")
    expect(page.locator(".cm-line:has(.is-wrong) + .note.error")).to_contain_text('"oops"')
    expect(page.locator(".stale-mark")).to_have_text(["Stale: the text has an error"] * 3)
    page.keyboard.press("Control+s")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert file.read_text("utf-8") == RULES
    for _ in " oops":
        page.keyboard.press("Backspace")
    expect(page.locator(".stale-mark")).to_have_text([""] * 3)
    expect(page.locator(".note.error")).to_have_count(0)


def test_a_typed_patient_needs_no_table(visit):
    page = visit()
    expect(page.locator("#verdict")).to_contain_text("undetermined")
    page.get_by_label(re.compile(r"sugar\s+mg/dL")).press_sequentially("130")
    page.get_by_role("combobox").select_option("yes")
    expect(page.locator("#verdict")).to_contain_text(f"The risk of sick is {1 / (1 + 2**-1.98):.1%}")
    expect(page.locator(".cm-line", has_text="rule sweet")).to_contain_text("fires 0.75")
    page.locator("[data-name=sugar]").fill("7.2")
    expect(page.locator("#verdict")).to_contain_text("invalid")


def test_a_file_that_changed_on_disk_is_kept_and_unsaved_work_warns(visit, file):
    page = visit()
    append(page, "input smoker", " # mine")
    file.write_text(RULES + "# theirs\n", "utf-8")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved: ward.rules changed on disk")
    assert file.read_text("utf-8") == RULES + "# theirs\n"
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my text").click()
    assert "# mine" in Path(download.value.path()).read_text("utf-8")

    with page.expect_event("dialog") as warning:
        page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    warning.value.dismiss()
    page.get_by_role("button", name="Load the file from disk").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    assert text_of(page) == RULES + "# theirs\n"


def test_markup_stays_text_and_an_emoji_shifts_no_edit(visit, clinic, file):
    file.write_text(MARKUP, "utf-8")
    page = visit(with_markup(clinic))
    page.get_by_role("slider").last.press("PageUp")
    assert text_of(page) == MARKUP.replace("140", "150")
    page.get_by_label("List every patient").check()
    page.get_by_label("Show all").check()
    for part, text in (
        ("#charts svg >> nth=0", TERM),
        ("#form", NAME),
        ("#list", CLASS),
        ("#reasons", "<marquee>"),
    ):
        expect(page.locator(part)).to_contain_text(text)
    expect(page.locator(".note.finding")).to_contain_text("<h1>case")
    assert page.locator("main :is(img:not(.cm-widgetBuffer), script, u, s, i, h1, marquee)").count() == 0


def test_undoing_a_load_brings_the_conflict_back(visit, file):
    page, theirs = visit(), RULES + "# theirs\n"
    append(page, "input smoker", " # mine")
    file.write_text(theirs, "utf-8")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Load the file from disk").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("alert")).to_contain_text("changed on disk")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert "# mine" in text_of(page) and file.read_text("utf-8") == theirs
    page.get_by_role("button", name="Redo").click()
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator("#state")).to_have_text("Saved")


def test_an_outside_change_is_not_listed_as_an_edit(visit, file):
    page = visit()
    file.write_text(RULES.replace("140", "150"), "utf-8")
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#state")).to_have_text("Out of date")
    expect(page.locator("#summary")).not_to_contain_text("150")
    page.get_by_role("button", name="Load the file from disk").click()
    expect(page.locator("#state")).to_have_text("Saved")


def test_the_mouse_reaches_both_points_at_one_spot(visit, file):
    file.write_text(RULES.replace("  term high", "  term low = triangle(60, 80, 100)\n  term high"), "utf-8")
    for handle in visit().get_by_role("slider").all():
        handle.click(timeout=5000)
        expect(handle).to_be_focused()

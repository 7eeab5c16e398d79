"""When the file, or the workbench, changes under the page."""

import pytest
from ward import RULES
from workbench_page import append, becomes, come_back, text_of

MINE, THEIRS = RULES.replace("yes, no", "yes, no # mine"), RULES + "# theirs\n"
IS_GUARDED = "return !dispatchEvent(new Event('beforeunload', { cancelable: true }))"


@pytest.fixture
def page(visit):
    page = visit()
    append(page, "input smoker", " # mine")
    return page


def texts_in(folder):
    return {path.name: path.read_text("utf-8") for path in folder.iterdir()}


def test_both_texts_are_shown_and_keeping_mine_loses_neither(page, file):
    file.write_text(THEIRS, "utf-8")
    page.click("#save")
    page.find("#alert", "Not saved: ward.rules changed on disk")
    page.click("[data-act=compare]")
    page.find("#both-texts table")
    assert {"input smoker one of yes, no # mine", "# theirs"} < set(page.texts(".differs"))
    page.click("#compare .primary")
    page.find("#alert", "ward_replaced.rules")
    assert texts_in(file.parent) == {"ward.rules": MINE, "ward_replaced.rules": THEIRS}
    assert page.texts("#state") == ["Saved"] and not page.run(IS_GUARDED)


def test_loading_asks_first_and_undo_brings_the_conflict_back(page, file):
    file.write_text(THEIRS, "utf-8")
    come_back(page)
    page.click("[data-act=load]")
    page.click("#load [data-close]")
    assert text_of(page) == MINE and page.run(IS_GUARDED)
    page.click("[data-act=load]")
    page.click("#load .primary")
    becomes(page, THEIRS)
    page.gone("#alert")
    assert page.texts("#state") == ["Loaded from disk"]
    page.click("#undo")
    page.find("#alert", "changed on disk")
    page.click("#save")
    page.find("#alert", "Not saved")
    assert text_of(page) == MINE and file.read_text("utf-8") == THEIRS


def test_a_deleted_file_can_be_saved_again_or_under_another_name(page, file):
    file.unlink()
    come_back(page)
    page.find("#state", "Not on disk")
    page.click("[data-act=save-again]")
    page.find("#state", "Saved")
    page.click("header [data-act=save-as]")
    page.type("other\n")
    page.find("#file", "other.rules")
    append(page, "# mine", "!")
    page.click("#save")
    page.find("#state", "Saved")
    assert texts_in(file.parent) == {"ward.rules": MINE, "other.rules": MINE.replace("mine", "mine!")}


def test_an_outside_change_is_not_listed_as_an_edit(visit, file):
    page = visit()
    file.write_text(RULES.replace("140", "150"), "utf-8")
    come_back(page)
    page.find("#state", "Out of date")
    assert "150" not in page.texts("#summary")[0]
    page.click("[data-act=load]")
    becomes(page, RULES.replace("140", "150"))


def test_unsaved_work_outlives_a_restart(page, serve, file):
    serve.stop()
    page.click("#save")
    page.click("#alert [data-download]")
    assert page.downloaded("ward.rules") == MINE
    first = page.driver.current_window_handle
    page.click("[data-act=hand-over]")
    page.type(serve() + "\n")
    page.driver.switch_to.window(page.until(lambda: set(page.driver.window_handles) - {first}).pop())
    try:
        page.find("#state", "Unsaved changes")
        page.click("#save")
        page.find("#state", "Saved")
        assert file.read_text("utf-8") == MINE
    finally:
        page.driver.close()
        page.driver.switch_to.window(first)

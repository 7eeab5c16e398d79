"""Steps that the workbench's browser tests share."""


def text_of(page):
    page.find("body[aria-busy=false]")
    return page.driver.execute_async_script(
        """import("./codemirror/index.js").then(({ EditorView }) =>
            arguments[0](EditorView.findFromDOM(document.querySelector(".cm-editor")).state.doc.toString()))"""
    )


def becomes(page, text):
    page.until(lambda: text_of(page) == text, lambda: text_of(page))


def append(page, line, text):
    page.click(".cm-line", line)
    page.press("END")
    page.type(text)


def type_at_end(page, text):
    page.click(".cm-line")
    page.press("CONTROL+END")
    page.type(text)


def handle(page, name):
    return page.find(f'[role=slider][aria-label="{name}"]')


def come_back(page):
    """As after working in another window."""
    page.run("dispatchEvent(new Event('focus'))")


def is_in_view(page, selector):
    """Whether nothing hides the element's foot."""
    return page.run(
        """const found = document.querySelector(arguments[0]), box = found?.getBoundingClientRect();
        return Boolean(box) && found.contains(document.elementFromPoint(box.left + 8, box.bottom - 3))""",
        selector,
    )

import threading
from importlib.util import find_spec

import pytest
from browsers import need
from ward import RULES


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "ward.rules"
    path.write_text(RULES, "utf-8", newline="\n")
    return path


@pytest.fixture
def serve(file):
    """Start a workbench on `file`, and give its address."""
    need(find_spec("nicegui"), "the extra `edit`")
    from fuzzykb.workbench.bench import Bench
    from fuzzykb.workbench.server import Server
    from fuzzykb.workbench.table import PatientTable

    running = []

    def start(frame=None, **options):
        server = Server(Bench(file, None if frame is None else PatientTable(frame, **options)))
        running.append((server, threading.Thread(target=server.run, daemon=True)))
        running[-1][1].start()
        return server.address

    def stop():
        for server, thread in running:
            server.stop()
            thread.join()

    start.stop = stop
    yield start
    stop()


@pytest.fixture
def visit(browser, serve):
    """Open the page. A script error, or a request to another place, fails the test."""

    def open_page(frame=None, size=(1280, 800), **options):
        browser.open(serve(frame, **options), *size)
        browser.find("body[aria-busy=false]")
        return browser

    yield open_page
    faults = browser.run("return window.faults ?? []")
    # The question about unsaved work would race with the driver's leaving.
    browser.run("addEventListener('beforeunload', (event) => event.stopImmediatePropagation(), true)")
    browser.go("about:blank")
    assert faults == []

"""How soon the workbench shows an edit's effect, with 10,000 patients.

    python benchmarks/workbench.py

It needs the extra `dev`, and chromium and chromedriver on the PATH. A time runs from the key to the first frame with
the results. The pauses between edits vary, so that some edits come while `check` is running. The CPU time is
that of Python and of the page's main thread together, which other work on the machine hardly changes.
"""

import gc
import shutil
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait
from sklearn.datasets import load_breast_cancer

import fuzzykb
from fuzzykb.workbench.bench import Bench
from fuzzykb.workbench.server import Server
from fuzzykb.workbench.table import PatientTable

ROWS, EDITS = 10_000, 20
WATCH = """window.shown = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
  const done = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
  new MutationObserver((_, own) => { if (document.body.ariaBusy === "false") { own.disconnect(); done(); } })
    .observe(document.body, { attributeFilter: ["aria-busy"] });
}, { once: true, capture: true }))"""


def biopsies(method: str) -> tuple[str, pd.DataFrame]:
    """Rules learned from scikit-learn's table, and its rows drawn again with noise and 2% of cells blank."""
    rng, frame = np.random.default_rng(0), load_breast_cancer(as_frame=True).frame
    many = frame.sample(ROWS, replace=True, random_state=0, ignore_index=True)
    values = many.drop(columns="target") * rng.normal(1, 0.05, (ROWS, 30))
    values = values.mask(rng.random(values.shape) < 0.02).assign(target=many["target"])
    return fuzzykb.learn(frame, target="target", method=method).text, values


def ward() -> tuple[str, pd.DataFrame]:
    rng, knowledge = np.random.default_rng(0), fuzzykb.load("news2")
    usual = {"age": 60, "respiration": 18, "SpO2": 88, "systolic": 125, "pulse": 85, "temperature": 37}
    columns = {name: rng.normal(mean, mean / 12, ROWS).round() for name, mean in usual.items()}
    for variable in knowledge.model.inputs:
        if variable.categories:
            columns[variable.name] = rng.choice([category.label for category in variable.categories], ROWS)
    return knowledge.text, pd.DataFrame(columns).assign(pregnant="no")


def timed() -> tuple[str, pd.DataFrame]:
    frame, rng = biopsies("scorecard")[1], np.random.default_rng(0)
    times = rng.exponential(1000 + 3000 * frame.pop("target"))
    frame = frame.assign(time=times.clip(1, 2000).round(), event=1 * (times < 2000))
    return fuzzykb.learn(frame, time="time", event="event", horizon=1000).text, frame


def cpu_seconds(browser: webdriver.Chrome) -> float:
    metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
    return time.process_time() + next(own["value"] for own in metrics if own["name"] == "TaskDuration")


def measure(browser: webdriver.Chrome, text: str, frame: pd.DataFrame, folder: Path) -> list[float]:
    """The median and the slowest time of an edit, and the same in CPU time, in ms."""
    (folder / "bench.rules").write_text(text, "utf-8")
    server = Server(Bench(folder / "bench.rules", PatientTable(frame)))
    gc.freeze()  # as the command does
    threading.Thread(target=server.run, daemon=True).start()
    browser.get(server.address)
    idle = WebDriverWait(browser, 60).until
    idle(lambda _: browser.find_elements("css selector", "body[aria-busy=false]"))
    sliders = browser.find_elements("css selector", "[role=slider]")
    if sliders:
        browser.execute_script("arguments[0].focus()", sliders[0])
    else:  # the worst case: each edit changes the total of every patient
        browser.find_element("css selector", ".cm-line").click()
        typing = ActionChains(browser).key_down(Keys.CONTROL).send_keys(Keys.END).key_up(Keys.CONTROL)
        typing.send_keys("rule extra: always total gets 1 points", Keys.LEFT * len(" points")).perform()
    browser.execute_cdp_cmd("Performance.enable", {"timeDomain": "threadTicks"})
    walls, cpus = [], []
    for edit in range(EDITS):
        idle(lambda _: browser.find_elements("css selector", "body[aria-busy=false]"))
        time.sleep(0.1 + 0.04 * edit)
        browser.execute_script(WATCH)
        started = cpu_seconds(browser)
        ActionChains(browser).send_keys(Keys.LEFT if sliders else str(edit % 10)).perform()
        walls.append(browser.execute_script("return shown"))
        cpus.append(1000 * (cpu_seconds(browser) - started))
        if not sliders and edit % 10 == 9:
            ActionChains(browser).send_keys(Keys.BACKSPACE * 11, "2").perform()
    browser.execute_cdp_cmd("Performance.disable", {})
    browser.get("about:blank")
    server.stop()
    return [summary(times) for times in (walls, cpus) for summary in (np.median, np.max)]


def main() -> None:
    gc.set_threshold(100_000)  # as the command does
    workloads = {f"`{method}`, moving a point": biopsies(method) for method in ("scorecard", "aci", "anfis")}
    workloads["a time to an event, moving a point"] = timed()
    workloads["`news2`, typing a number that changes every total"] = ward()
    options = webdriver.ChromeOptions()
    options.binary_location, options.unhandled_prompt_behavior = shutil.which("chromium"), "accept"
    for argument in ("--headless", "--no-sandbox", "--window-size=1366,900"):
        options.add_argument(argument)
    print(
        "| edit | rules | median ms | slowest ms | median CPU ms | slowest CPU ms |\n|---|---|---|---|---|---|"
    )
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options, service) as browser, tempfile.TemporaryDirectory() as folder:
        for name, (text, frame) in workloads.items():
            times = " | ".join(f"{ms:.0f}" for ms in measure(browser, text, frame, Path(folder)))
            print(f"| {name} | {len(fuzzykb.KnowledgeBase(text).rules)} | {times} |", flush=True)


if __name__ == "__main__":
    main()

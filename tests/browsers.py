"""Chromium and Firefox behind one small interface. Everything waits for a condition, and never for a time."""

import base64
import io
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

IS_REQUIRED = bool(os.environ.get("FUZZYKB_TEST_BROWSER"))
# Two browsers double the time, so a plain run takes one.
BROWSERS = ["chromium", "firefox"] if IS_REQUIRED else ["chromium"]
_PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
_PATIENCE_SECONDS = 60
_WATCH_FOR_FAULTS = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
}"""


def need(found, what):
    if not found:
        (pytest.fail if IS_REQUIRED else pytest.skip)(f"{what} is not installed")


def start(name, downloads):
    program, driver = map(shutil.which, _PROGRAMS[name])
    need(find_spec("selenium") and program and driver, f"Selenium, {' or '.join(_PROGRAMS[name])}")
    from selenium import webdriver

    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.unhandled_prompt_behavior = "accept"
    options.add_argument("--headless")
    if name == "chromium":
        options.add_argument("--no-sandbox")  # it can't start as root otherwise
        options.add_argument("--disable-dev-shm-usage")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        return Browser(webdriver.Chrome(options, webdriver.ChromeService(driver)), downloads)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return Browser(webdriver.Firefox(options, webdriver.FirefoxService(driver)), downloads)


class Browser:
    """Elements are named by a CSS selector and, where that is not enough, some of their text."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, Path(downloads)
        driver.script.add_preload_script(_WATCH_FOR_FAULTS)

    def open(self, address, width=1280, height=800):
        self.resize(width, height)
        self.go(address)

    def go(self, address):
        from selenium.common.exceptions import WebDriverException

        try:
            self.driver.get(address)
        except WebDriverException as error:  # chromedriver's own check can race with the page that it leaves
            if "aborted by navigation" not in str(error):
                raise
            self.driver.get(address)

    def resize(self, width, height):
        viewport = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(
            context=self.driver.current_window_handle, viewport=viewport
        )

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def until(self, condition, describe=str):
        from selenium.common import exceptions
        from selenium.webdriver.support.wait import WebDriverWait

        # An element may be redrawn, moved or covered between being found and being clicked. No click is made then.
        passing = (
            exceptions.StaleElementReferenceException,
            exceptions.ElementNotInteractableException,
            exceptions.ElementClickInterceptedException,
        )
        wait = WebDriverWait(self.driver, _PATIENCE_SECONDS, 0.03, passing)
        try:
            return wait.until(lambda _: condition())
        except exceptions.TimeoutException:
            pytest.fail(f"It never happened. {describe()} {self.run('return window.faults')}", pytrace=False)

    def all(self, selector, text=""):
        return self.run(
            """return [...document.querySelectorAll(arguments[0])]
                .filter(found => found.checkVisibility() && found.textContent.includes(arguments[1]))""",
            selector,
            text,
        )

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(found => found.textContent)"
        return [" ".join(text.split()) for text in self.run(script, selector)]

    def find(self, selector, text=""):
        return self.until(
            lambda: self.all(selector, text), lambda: f"{selector} {text}: {self.texts(selector)}"
        )[0]

    def gone(self, selector):
        self.until(lambda: not self.all(selector), lambda: f"{selector}: {self.texts(selector)}")

    def click(self, selector, text=""):
        self.until(lambda: self.find(selector, text).click() or True)

    def choose(self, selector, text):
        """An option of a drop-down, by the start of its text."""
        script = "return [...document.querySelector(arguments[0]).options].find(o => o.text.startsWith(arguments[1]))"
        self.until(lambda: self.run(script, selector, text), lambda: f"{selector} {text}").click()

    def mouse(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)

    def type(self, text):
        from selenium.webdriver import Keys

        self.mouse().send_keys(text.replace("\n", Keys.ENTER)).perform()

    def press(self, *chords):
        """Such as "END" or "CONTROL+s"."""
        from selenium.webdriver import Keys

        actions = self.mouse()
        for keys in ([getattr(Keys, key, key) for key in chord.split("+")] for chord in chords):
            for key in keys:
                actions.key_down(key)
            for key in reversed(keys):
                actions.key_up(key)
        actions.perform()

    def downloaded(self, name):
        path = self.downloads / name
        self.until(lambda: path.exists() and path.stat().st_size, lambda: os.listdir(self.downloads))
        text = path.read_text("utf-8")
        path.unlink()
        return text

    def sheets(self, width_cm, height_cm):
        """How many the page takes when it is printed."""
        import pypdf

        paper = {"width": width_cm, "height": height_cm}
        pdf = self.driver.browsing_context.print(context=self.driver.current_window_handle, page=paper)
        return len(pypdf.PdfReader(io.BytesIO(base64.b64decode(pdf))).pages)

    def layout_faults(self, least_px=11):
        """Text that is too small, cut off, overprinted or said twice, and any sideways scrolling of the page."""
        return self.run(Path(__file__).with_name("layout_faults.js").read_text("utf-8"), least_px)

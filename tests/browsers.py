"""Chromium and Firefox behind one small interface, for the tests, bench/pages.py and docs/screenshot.py.

Each browser and its driver must be on PATH. Nothing is fetched, and the browsers resolve no host name.
"""

import os
import shutil
import time
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

PROGRAMS = {
    "chromium": (["chromium", "chromium-browser"], ["chromedriver"]),
    "firefox": (["firefox-esr", "firefox"], ["geckodriver"]),
}
PATIENCE = 120  # seconds; a first run compiles kernels
CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--disable-breakpad", "--disable-dev-shm-usage",
    "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]  # fmt: skip
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "toolkit.telemetry.enabled": False,
    "app.normandy.enabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.safebrowsing.downloads.remote.enabled": False,
    "browser.download.folderList": 2,  # the folder that is given
    "browser.download.alwaysOpenPanel": False,
}
FIND = """
const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].filter((each) => !text || each.textContent.includes(text));
"""
FIND_NAMED = """
const nameOf = (each) => each.ariaLabel ?? (each.labels?.[0] ?? each).textContent;
return [...document.querySelectorAll("a, button, input, select")].filter((each) => nameOf(each) === arguments[0]);
"""
TYPE = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"


class Missing(Exception):
    """A browser or its driver is not installed."""


def _program(names):
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise Missing(f"{names[0]} is not on PATH")


def _driver(name, downloads):
    """With both paths given, Selenium does not start its manager, which would download them."""
    browser, driver = map(_program, PROGRAMS[name])
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = browser, True
    if name == "chromium":
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * is_root:
            options.add_argument(flag)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options.add_argument("--headless")
    for preference, value in (FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}).items():
        options.set_preference(preference, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


@contextmanager
def open_page(name, downloads):
    with _driver(name, downloads) as driver:
        driver.set_script_timeout(PATIENCE)
        page = Page(driver, downloads)
        page.resize(1280, 720)
        yield page


class Page:
    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.run = driver, downloads, driver.execute_script

    def open(self, address):
        """Anew, even if only the part after # differs. Returns once the first answer is shown."""
        self.driver.get("about:blank")
        self.driver.get(address)
        self.one("main section")

    def resize(self, width, height):
        viewport = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, viewport)

    # Waiting.

    def until(self, read, wanted=bool):
        """What `read` gives, once it is as wanted."""
        deadline, value = time.monotonic() + PATIENCE, None
        while time.monotonic() < deadline:
            try:
                if wanted(value := read()):
                    return value
            except StaleElementReferenceException:
                pass
            time.sleep(0.02)
        raise AssertionError(f"the page stayed at {value!r}")

    def settle(self):
        self.counts("[aria-busy]", 0)

    def counts(self, selector, number):
        self.until(lambda: len(self.texts(selector)), lambda found: found == number)

    def says(self, selector, text):
        self.until(lambda: self.texts(selector), lambda found: any(text in each for each in found))

    # Finding.

    def all(self, selector, text=""):
        return self.run(FIND, selector, text)

    def one(self, selector, text="", place=0):
        return self.until(lambda: self.all(selector, text))[place]

    def named(self, name):
        """The first control with this text or label."""
        return self.until(lambda: self.run(FIND_NAMED, name))[0]

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)", selector)

    @property
    def focused(self):
        return self.driver.switch_to.active_element

    def is_in_view(self, element):
        box = self.box(element)
        return box["bottom"] > 0 and box["top"] < self.run("return innerHeight")

    def box(self, element):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", element)

    # Acting.

    def press(self, element, *keys):
        """The keys by their names, such as HOME; ENTER by default."""
        self.run("arguments[0].focus()", element)
        webdriver.ActionChains(self.driver).send_keys(*(getattr(Keys, key) for key in keys or ["ENTER"])).perform()

    def fill(self, name, text):
        self.run(TYPE, self.named(name), text)

    def choose(self, name, value):
        self.named(name).find_element(By.CSS_SELECTOR, f"option[value='{value}']").click()

    def double_click(self, element):
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        webdriver.ActionChains(self.driver, duration=0).double_click(element).perform()

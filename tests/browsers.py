"""The system's own browsers, kept off the network."""

import shutil
from contextlib import contextmanager

import pytest

_OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
_WORDS = """(element) => {
    const copy = element.cloneNode(true);
    for (const tile of copy.querySelectorAll(".tile")) tile.replaceWith(tile.ariaLabel);
    return copy.textContent;
}"""


def words(page, selector):
    """An element's text, with each picture of a tile as a screen reader says it."""
    return page.eval_on_selector(selector, _WORDS)


def _program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or pytest.skip(f"no {names[0]} on PATH")


@contextmanager
def chromium():
    program = _program("chromium", "chromium-browser")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE)


def firefox():
    """Through Selenium, since Playwright drives only a build of its own."""
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    options.timeouts = {"script": 150_000}
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))

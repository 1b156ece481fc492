from itertools import count

import pytest

from tests.crawl.conftest import crawl, serve  # noqa: F401
from tests.report.chromium import CHROMIUM, start_chromium

_visits = count()


# Playwright holds an event loop while it lives, which no other folder's tests may meet.
@pytest.fixture(scope="package")
def tab():
    pytest.importorskip("playwright")
    if not CHROMIUM:
        pytest.skip("needs chromium")
    with start_chromium() as browser:
        tab = browser.new_page()
        tab.set_default_timeout(20_000)
        yield tab


@pytest.fixture
def visit(tab):
    """Opens a report. No visit may raise an error in the page, or make a request."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error.stack),
        # What the page's own policy refuses is told here.
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }

    def visit(path, fragment="", width=1280, **media):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.emulate_media(**{"media": "screen", "color_scheme": "light"} | media)
        # Without a new query, going to the same file would only change the fragment.
        tab.goto(f"{path.as_uri()}?{next(_visits)}{fragment}")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []

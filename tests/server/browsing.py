"""Use a competition's pages in Chromium, as people do.

A page's clock runs normally, but a test may skip its long waits.
"""

from tests.report.leagues import overflows
from tests.support.browsers.accessibility import accessibility_faults

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
MARKUP = "<img src=x onerror=alert(1)>"
LONG_NAME = "Maria de los Ángeles Fernández de Córdoba y Villavicencio-Montenegro"
IDLE_MS = 15_000
"""A page waits at most this long before it polls the server again."""


def visit(new_chromium, server, path="/"):
    page = new_chromium(server.url + "/")
    page.set_default_timeout(180_000)  # Bots are checked and played meanwhile.
    page.clock.install()
    page.goto(server.url + path)
    return page


def sign_in(new_chromium, server, link):
    page = visit(new_chromium, server, link.removeprefix(server.url))
    submit(page, "Sign in")
    return page


def submit(page, button, exact=False):
    """Click a button that leads to a new page, and wait for that page."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=exact).click()


def wait_for_text(page, selector, words=""):
    """Wait for a visible element that contains these words, and return its text."""
    return page.locator(selector).filter(has_text=words).filter(visible=True).first.inner_text()


def wait_for_text_after_poll(page, selector, words=""):
    """Skip to the page's next poll, and then act as `wait_for_text`."""
    page.clock.fast_forward(IDLE_MS)
    return wait_for_text(page, selector, words)


def choose_and_upload(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.click("#upload [type=file]")
    chooser.value.set_files(paths)
    page.click("#upload button")


def drop(page, *paths):
    """Drop files on the page's banner, as from a file manager. The whole page accepts a drop."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 20, "y": 20, "data": data})
    session.detach()


def assert_refused(page, status):
    """Assert that the page was refused with this status. Chromium writes each refusal to its console."""
    wait_for_text(page, "body")
    assert [f"status of {status}" in problem for problem in page.problems] == [True]
    page.problems.clear()


def assert_usable(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert not overflows(page), (page.url, size)
        assert accessibility_faults(page) == [], (page.url, size)
    assert page.locator("img[src=x]").count() == 0

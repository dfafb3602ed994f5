"""What people do with a competition in Chromium. A page's clock runs by itself, and a test may skip its long waits."""

from tests.report.leagues import overflows
from tests.support.browsers.accessibility import accessibility_faults

PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
MARKUP = "<img src=x onerror=alert(1)>"
LONG = "Maria de los Ángeles Fernández de Córdoba y Villavicencio-Montenegro"
IDLE_MS = 15_000
"""The longest that a page waits before it looks again."""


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
    """For a button that leads to a new page."""
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=exact).click()


def sees(page, selector, words=""):
    """Waits for it, and returns its text."""
    return page.locator(selector).filter(has_text=words).filter(visible=True).first.inner_text()


def sees_later(page, selector, words=""):
    """For news that the page is in no hurry to get."""
    page.clock.fast_forward(IDLE_MS)
    return sees(page, selector, words)


def choose_and_upload(page, *paths):
    with page.expect_file_chooser() as chooser:
        page.click("#upload [type=file]")
    chooser.value.set_files(paths)
    page.click("#upload button")


def drop(page, *paths):
    """As from a file manager, onto the banner: the whole page takes it."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 20, "y": 20, "data": data})
    session.detach()


def was_refused(page, status):
    """Chromium writes each refusal to its console."""
    sees(page, "body")
    assert [f"status of {status}" in problem for problem in page.problems] == [True]
    page.problems.clear()


def assert_usable(page):
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        assert not overflows(page), (page.url, size)
        assert accessibility_faults(page) == [], (page.url, size)
    assert page.locator("img[src=x]").count() == 0

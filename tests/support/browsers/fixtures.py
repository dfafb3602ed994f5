"""Provide the browsers as fixtures. Their libraries load on demand, so that other tests run without them."""

import contextlib
import shutil

import pytest

from tests.support.browsers.firefox import Firefox, find_firefox
from tests.support.browsers.server import HOST, serving

# The headless shell is the same browser without its windows. It opens a page in a quarter of the time.
CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LOCAL = [f"--host-resolver-rules=MAP {HOST} 127.0.0.1", "--no-proxy-server"]


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        pytest.skip("There is no `chromium` on PATH.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET + LOCAL)


@pytest.fixture(scope="session")
def firefox_browser():
    pytest.importorskip("websockets", minversion="15", reason="websockets is not installed.")
    if find_firefox() is None:
        pytest.skip("There is no `firefox-esr` or `firefox` on PATH.")
    with Firefox() as browser:
        yield browser


@pytest.fixture
def serve():
    """`serve(folder)` gives an address such as http://class.test:49152/, which lasts until the test ends."""
    with contextlib.ExitStack() as servers:

        def serve(folder):
            serve.addresses.append(servers.enter_context(serving(folder)))
            return serve.addresses[-1]

        serve.addresses = []
        yield serve


def unexpected_requests(requests, addresses):
    return [url for url in requests if not url.startswith(("file:", *addresses))]


def watched_chromium(browser, addresses, **options):
    page = browser.new_page(viewport={"width": 1280, "height": 720}, **options)
    page.set_default_timeout(20_000)
    problems, requests = [], []
    page.problems = problems  # A test removes the problems that it expects. Firefox's page has the same list.
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert problems + unexpected_requests(requests, addresses) == []


@pytest.fixture
def page(browser):
    """Give a Chromium page. The test fails if the page raises an error, opens a dialog or asks for more than files."""
    yield from watched_chromium(browser, addresses=[])


@pytest.fixture
def chromium(browser, serve):
    """Give a page like `page`, which may also ask for what the test serves."""
    yield from watched_chromium(browser, serve.addresses)


@pytest.fixture
def new_chromium(browser):
    """Give a function that opens a page like `chromium` with its own cookies, for a test with several people."""
    with contextlib.ExitStack() as pages:
        watched = contextlib.contextmanager(watched_chromium)
        yield lambda address, **options: pages.enter_context(watched(browser, [address], **options))


@pytest.fixture
def firefox(firefox_browser, serve):
    """Give a Firefox page that is checked like `chromium`. It has only a part of Playwright's API."""
    with firefox_browser.new_page() as page:
        yield page
    assert page.problems + unexpected_requests(page.requests, serve.addresses) == []


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.other_host)])
def any_page(request):
    return request.getfixturevalue(request.param)

import json
import shutil

import pytest

import arena
from arena.store.reader import StoreReader
from tests.report.leagues import HOSTILE, PRIVATE_LOG, PRIVATE_SOURCE
from tests.support import SEED, write, write_bot

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def classroom(tmp_path_factory):
    """A class with hostile names, ids in names, a bot that crashes and one that never starts. Its report is written."""
    folder = tmp_path_factory.mktemp("private-course-folder")
    write(folder / "roster.csv", "id,name,login\n00471,Student One,sone\n5550002,Student Two,stwo\n")
    write_bot(folder / "in/bot-471.py", f"print('{PRIVATE_LOG}', file=sys.stderr); reply()")
    write_bot(folder / "in/studenttwo_8642_97531_main.py", "reply(len(message['legal']) - 1)")
    write_bot(folder / "in/crasher.py", f"assert game != 2 or turn % 3, '{PRIVATE_LOG}'\nreply()")
    write(folder / "in/unfinished.py", f"{PRIVATE_SOURCE} = (")
    for number, name in enumerate(HOSTILE):
        write_bot(folder / f"in/hostile{number}/main.py")
        write(folder / f"in/hostile{number}/bot.yaml", f"name: {json.dumps(name, ensure_ascii=False)}")
    league = {
        "name": "</title><b>Course",
        "seed": SEED,
        "seats": [2, 8],
        "games_per_bot": 8,
        "rules": {"board": {"star": 23}},
        "roster": str(folder / "roster.csv"),
        "staff": [{"name": "reference", "path": "builtin:greedy"}],
        "bots": ["builtin:random", str(folder / "in/*")],
    }
    store = StoreReader(arena.run(league, folder / "out", workers=1).folder)
    arena.write_report(store.folder)
    return store


@pytest.fixture
def copy(classroom, tmp_path):
    """The class's results with their report, for a test to change."""
    return StoreReader(shutil.copytree(classroom.folder, tmp_path / "copy"))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed.")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("There is no `chromium` on PATH.")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """Whatever a test does with it, it must raise no error, open no dialog and ask for nothing but files."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(20_000)
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    yield page
    page.close()
    assert problems == []

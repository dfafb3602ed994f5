"""Provide the helpers that the report's tests share."""

import pytest

import arena
from arena.common import seeds
from arena.report.api import write_replay
from arena.results.store.reader import StoreReader
from tests.support import SEED

HOSTILE = [
    "</script><b>x",
    "\"'><img src=x onerror=alert(1)><!--",
    "../../{{ 7*7 }} &amp; `${alert(1)}`",
    "=" + "W" * 79,
]
PRIVATE_LOG, PRIVATE_SOURCE = "private-log-line", "private_source_line"


def play(folder, seats, **keys):
    league = {"bots": ["builtin:random"] * seats, "seats": seats, "games_per_bot": seats, "seed": SEED, **keys}
    return StoreReader(arena.run(league, folder, workers=1).folder)


def published(store):
    """Return the names and contents of all the site's files, as one text."""
    site = store.folder / "report"
    return "\n".join(f"{path.relative_to(site)}\n{path.read_text()}" for path in site.rglob("*") if path.is_file())


def states(store, stored):
    """Yield the engine's own state at each decision of a stored game, and at its end."""
    state = store.game_spec().load().start(len(stored.bots), seeds.game_seed(int(store.settings.seed), stored.id))
    choices = iter(store.recording(stored.table).choices(stored.id - stored.table))
    while state.player is not None:
        yield state
        legal = state.legal()
        state.apply(legal[next(choices) if len(legal) > 1 else 0])
    assert state.events == store.events(stored)
    yield state


def watch(page, store, game, folder, address=""):
    page.goto(write_replay(store, game.id, folder / "game.html").as_uri() + address)


def current_move(page):
    return int(page.input_value("#scrub"))


def tab_to(page, selector):
    for _ in range(80):
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {selector}")


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")

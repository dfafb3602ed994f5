"""Test a league with too many bots for a column each."""

import json

import pytest

import arena
from arena.report.site import pages
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from bench.report_scale import play_sample, write_large_store
from tests.report.leagues import overflows
from tests.support import SEED, SHORT_RULES, cli

BOTS = 70


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write_large_store(
        folder / "out", play_sample(folder / "sample", rules=SHORT_RULES, seed=SEED, luck="off"), BOTS, 1000
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pages, "MAX_TOTAL_REPLAY_BYTES", 0)
        arena.write_report(folder / "out")
    return StoreReader(folder / "out")


def scores_by_tenth(store, name):
    ranked = [row["bot"] for row in Standings(store).rows()]
    outcomes = [[] for _ in range(10)]
    for game in store.games():
        if name in game.bots:
            own_place = game.places[game.bots.index(name)]
            for opponent, place in zip(game.bots, game.places, strict=True):
                if opponent != name:
                    outcomes[ranked.index(opponent) * 10 // BOTS].append(own_place < place)
    return [f"{100 * round(sum(ahead) / len(ahead), 4):.0f}" if ahead else "." for ahead in outcomes]


@pytest.mark.slow
def test_the_terminal_has_a_line_for_each_bot_and_json_has_every_pair(large):
    lines = cli("standings", large.folder, "--head-to-head").stdout.splitlines()
    rows = [line.split() for line in lines if "student-bot" in line]
    assert len(rows) == BOTS
    assert max(map(len, lines)) <= 80
    assert rows[0][2:] == scores_by_tenth(large, rows[0][1])
    pairs = json.loads(cli("standings", large.folder, "--head-to-head", "--format", "json").stdout)
    met = {(bot, other) for game in large.games() for bot in game.bots for other in game.bots if bot != other}
    assert {(pair["bot"], pair["opponent"]) for pair in pairs} == met


def test_the_heat_map_has_a_column_for_each_tenth(page, large):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto((large.folder / "report/index.html").as_uri())
    best = page.locator(".heat tbody tr").first
    cells = [text or "." for text in best.locator("td").all_text_contents()]
    assert cells == scores_by_tenth(large, best.locator("bdi").text_content())
    assert not overflows(page)


def test_a_bots_page_does_not_grow_with_the_league(page, large):
    page.goto((large.folder / "report/bots/1.html").as_uri())
    opponents = page.locator("#opponents tbody a").all_inner_texts()
    assert 24 <= len(opponents) <= 27
    assert page.inner_text("#losses strong bdi") in opponents
    assert page.locator("#standing .name").count() <= 18
    assert "nearest in rank" in page.inner_text("#opponents")
    assert page.locator("#history polyline").count() == 17

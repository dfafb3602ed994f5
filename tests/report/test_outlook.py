"""Test the expected results on a replay's timeline."""

import pytest

from arena.games.forecasts import checked_forecasts
from arena.report.site.replay import turning_points
from tests.report.leagues import current_move, play, watch


def forecasts_for(store, game):
    [weights] = [stored.weights for stored in store.luck_weights() if stored.seats == len(game.bots)]
    return checked_forecasts(store.game_spec().load().luck_model(), store.events(game), len(game.bots), weights)


def turns_of(store, game):
    forecasts = forecasts_for(store, game)
    return [forecasts[index] for index in turning_points(forecasts, len(store.events(game)))]


def figures(page):
    return [int(text.rstrip("%")) for text in page.locator("#readout .figure").all_text_contents()]


def test_each_players_line_is_the_models_drawn_to_scale(page, classroom, game, tmp_path):
    forecasts, moves = forecasts_for(classroom, game), len(classroom.events(game))
    middle = [forecast for forecast in forecasts if forecast.cause == "deal"][2]
    watch(page, classroom, game, tmp_path, f"#move={middle.move}")
    assert figures(page) == middle.results
    drawn = page.evaluate(
        """(at) => [...document.querySelectorAll("#lines polyline")].map((line) => {
          const { x, y } = line.points[at].matrixTransform(line.getScreenCTM());
          return [x, y];
        })""",
        forecasts.index(middle),
    )
    chart, scrub = page.locator("#chart").bounding_box(), page.locator("#scrub").bounding_box()
    for (x, y), result in zip(drawn, middle.results, strict=True):
        assert x == pytest.approx(scrub["x"] + scrub["width"] * (middle.move - 1) / (moves - 1), abs=0.5)
        assert y == pytest.approx(chart["y"] + chart["height"] * (1 - result / 100), abs=0.5)
    page.locator("#readout button").nth(2).click()
    assert page.locator("#lines polyline:not(.faded)").get_attribute("class") == "player-2"
    page.keyboard.press("End")
    assert figures(page) == [round(100 * (8 - place) / 7) for place in game.places]


def test_a_key_a_marker_and_the_results_panel_lead_to_each_turning_point(page, classroom, game, tmp_path):
    turns = turns_of(classroom, game)
    watch(page, classroom, game, tmp_path)
    assert len(turns) > 2
    for turn, mark in zip(turns, page.locator(".marker .cause").all(), strict=True):
        page.keyboard.press("n")
        assert current_move(page) == turn.move
        assert f"Turning point: the {turn.cause}" in page.inner_text("#turning-note")
        assert mark.get_attribute("class") == f"cause by-{turn.cause}"
    page.keyboard.press("n")
    page.keyboard.press("p")
    assert current_move(page) == turns[-2].move
    page.locator(".marker").last.click()
    assert current_move(page) == turns[-1].move
    page.click("[data-opens=result]")
    page.click("#turning-list button")
    assert current_move(page) == turns[0].move
    assert page.locator("dialog[open]").count() == 0


def test_a_players_view_shows_none_of_it(page, classroom, game, tmp_path):
    first = turns_of(classroom, game)[0].move
    watch(page, classroom, game, tmp_path, f"#move={first}&view=1")
    page.keyboard.press("n")
    assert current_move(page) == first
    page.click("[data-opens=result]")
    assert page.locator("#chart:visible, .marker:visible, #next-turn:visible, #turning-list:visible").count() == 0
    assert "%" not in page.inner_text("footer") + page.inner_text("#result")
    assert "depend on what is hidden" in page.inner_text("footer")


def test_it_stops_at_a_forfeit(page, classroom, tmp_path):
    game = next(game for game in classroom.games() if game.faults and game.faults[0].event > 1)
    forfeit = game.faults[0].event
    watch(page, classroom, game, tmp_path, f"#move={forfeit - 1}")
    assert len(figures(page)) == len(game.bots)
    page.keyboard.press("End")
    assert "stop at the first forfeit" in page.inner_text("#outlook")
    assert "%" not in page.inner_text("footer")
    last_drawn = page.evaluate("[...document.querySelector('#lines polyline').points].at(-1).x")
    assert last_drawn <= 100 * forfeit / len(classroom.events(game))


@pytest.mark.parametrize("keys", [{"luck": "off"}, {"rules": {"hand_size": 9, "max_rounds": 2}}])
def test_a_league_that_measures_no_luck_has_a_plain_scrubber(page, tmp_path, keys):
    store = play(tmp_path, 2, **keys)
    watch(page, store, store.game(1), tmp_path)
    page.keyboard.press("n")
    page.keyboard.press("ArrowRight")
    assert (current_move(page), page.locator("#chart, #outlook").count()) == (2, 0)

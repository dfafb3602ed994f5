"""Test the marks of the heat map, a bot's results by opponent, and the games that it lost."""

import re
from collections import Counter

import pytest

import arena
from arena.report.site import pages
from tests.report.scripted import FORFEITS, address, page_of, scripted

NAMES = ["champion", "duellist", "mingler", "twin-a", "twin-b"]


def performance(name, players, rng):
    """Let the duellist beat the mingler at two seats, and lose to it at four. At four seats, neither is ever last."""
    return {"champion": 9, "duellist": 5, "mingler": 4 if len(players) == 2 else 6}.get(name, rng.random())


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return scripted(tmp_path_factory.mktemp("opponents"), NAMES, performance, sizes=(2, 4), games=400)


def heat_cell(page, bot, opponent):
    column = page.locator(".heat thead bdi").all_inner_texts().index(opponent)
    return page.locator(f".heat [data-bot='{bot}'] td").nth(column)


def sign_and_weight(cell):
    return cell.evaluate("cell => [getComputedStyle(cell, '::before').content, getComputedStyle(cell).fontWeight]")


def loss_cards(page, store):
    """Return the title of each card of a lost game, with the game that it links to."""
    cards = page.locator("#losses .games a").all()
    games = [store.game(int(re.search(r"\d+", card.get_attribute("href"))[0])) for card in cards]
    return [(card.locator("strong").inner_text(), game) for card, game in zip(cards, games, strict=True)]


def test_luck_differs_from_a_real_difference_by_more_than_colour(page, store):
    page.goto(address(store, "seats-2.html"))
    assert sign_and_weight(heat_cell(page, "duellist", "mingler")) == ['"▲"', "700"]
    assert sign_and_weight(heat_cell(page, "mingler", "duellist")) == ['"▼"', "700"]
    assert sign_and_weight(heat_cell(page, "twin-a", "twin-b")) == ["none", "400"]


def test_a_cells_games_are_told_by_touch_and_by_keys_from_one_tab_stop(browser, store):
    with browser.new_context(has_touch=True) as context:
        page = context.new_page()
        page.goto(address(store, "seats-2.html"))

        def description():
            return re.sub("[\u2068\u2069]", "", page.inner_text("#meeting"))

        heat_cell(page, "twin-a", "twin-b").tap()
        assert re.fullmatch(r"twin-a finished ahead of twin-b in \d+% of 100 games. That could be luck.", description())
        for key in ("PageUp", "ArrowDown", "Home", "ArrowRight"):
            page.keyboard.press(key)
        assert description() == "duellist finished ahead of champion in 0% of 100 games. That is more than luck."
        page.keyboard.press("Tab")
        assert page.locator("#head-to-head :focus").count() == 0


def test_by_opponent_is_split_by_table_size_with_the_maps_marks(page, store):
    page.goto(page_of(store, "mingler"))
    cells = page.locator("#opponents tr:has(bdi:text-is('duellist')) td:not(.rank)")
    assert [" ".join(text.split()) for text in cells.all_inner_texts()] == [
        "75% of 400",
        "0% of 100",
        "100% of 300",
    ]
    assert [cell.get_attribute("class").split()[0] for cell in cells.all()] == ["ahead", "behind", "ahead"]


def test_a_bot_that_was_never_last_has_losses_at_each_size(page, tmp_path):
    levels = {"first": 3, "second": 2, "third": 1, "fourth": 0}
    store = scripted(tmp_path, levels, lambda name, *_: levels[name], sizes=(3, 4), games=12)
    page.goto(page_of(store, "second"))
    losses = [
        (title, len(game.bots), game.places[game.bots.index("second")]) for title, game in loss_cards(page, store)
    ]
    assert losses == [("Lost to first", 3, 2), ("Lost to first", 4, 2)]
    page.goto(page_of(store, "first"))
    assert "It never lost" in page.inner_text("#losses")


def test_the_losses_are_to_the_worst_opponents_of_each_size(page, store):
    page.goto(page_of(store, "mingler"))
    losses = loss_cards(page, store)
    assert sorted((len(game.bots), title) for title, game in losses) == [
        (2, "Lost to champion"),
        (2, "Lost to duellist"),
        (4, "Lost to champion"),
    ]
    for title, game in losses:
        assert game.places[game.bots.index(title.split()[-1])] < game.places[game.bots.index("mingler")]


def test_a_bot_that_lost_only_by_forfeit_is_offered_one(page, tmp_path):
    def fragile(name, _, rng):
        if name == "steady":
            return 0
        return FORFEITS if rng.random() < 0.2 else 1

    store = scripted(tmp_path, ["fragile", "steady"], fragile)
    page.goto(page_of(store, "fragile"))
    [(title, game)] = loss_cards(page, store)
    assert (title, [game.bots[fault.player] for fault in game.faults]) == ("Lost by forfeit to steady", ["fragile"])


def test_every_bot_keeps_a_loss_at_each_size_when_the_allowance_is_gone(page, tmp_path, monkeypatch):
    store = scripted(tmp_path, NAMES, performance, sizes=(2, 4))
    monkeypatch.setattr(pages, "MAX_TOTAL_REPLAY_BYTES", 0)
    page.goto(arena.write_report(store.folder, review=0).index.as_uri())
    assert page.locator("#games a").count() >= 2
    for name in NAMES[1:]:
        page.goto(page_of(store, name))
        games = [game for _, game in loss_cards(page, store)]
        played = [game for game in store.games() if name in game.bots]
        lost_at = {len(game.bots) for game in played if game.places[game.bots.index(name)] > 1}
        assert {len(game.bots) for game in games} == lost_at
        assert all(game.places[game.bots.index(name)] > 1 for game in games)
        has_forfeited = any(game.bots[fault.player] == name for game in played for fault in game.faults)
        assert ("A forfeit" in page.inner_text("main")) == has_forfeited
    kept = len([*(store.folder / "report/games").iterdir()])
    monkeypatch.undo()
    assert kept < len([*(arena.write_report(store.folder, review=0).index.parent / "games").iterdir()])


def test_a_cell_that_looks_strong_but_is_not_marked_says_why(page, tmp_path):
    games_of_pair = Counter()

    def performance(name, players, rng):
        """Let "steady" lose every fifth game to "weak", and "moody" lose as many, but one table after another."""
        if "weak" not in players or name not in ("steady", "moody"):
            return rng.random()
        games_of_pair[name] += 1
        loses = games_of_pair[name] % 5 == 0 if name == "steady" else games_of_pair[name] <= 32
        return -1 if loses else 2

    store = scripted(tmp_path, ["steady", "moody", "weak", "a", "b", "c"], performance, games=800)
    page.goto(address(store))
    steady, moody = heat_cell(page, "steady", "weak"), heat_cell(page, "moody", "weak")
    assert steady.inner_text() == moody.inner_text() == "80"
    assert "ahead" in steady.get_attribute("class") and "doubted" in moody.get_attribute("class")
    moody.click()
    assert re.search("Luck could explain .* because the result depends a lot on the table", page.inner_text("#meeting"))
    page.goto(page_of(store, "moody"))
    assert "its tables differ" in page.inner_text("#opponents td.doubted")

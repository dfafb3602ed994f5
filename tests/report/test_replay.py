"""Test replays in a real browser."""

import shutil

import pytest

import arena
from arena.common.errors import InputError
from arena.games import liars_dice
from arena.report.api import write_replay
from arena.results.store.reader import StoreReader
from arena.workbench.narration import narrate_game
from tests.report.leagues import HOSTILE, PRIVATE_LOG, current_move, overflows, play, states, watch
from tests.support.browsers.links import follow

READ_TABLE = """() => {
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const seats = all(".seat");
  const values = (cards) => cards.map((card) => (card.dataset.card ? Number(card.dataset.card) : null));
  const top = document.querySelector(".played.top");
  return {
    hands: seats.map((seat) => values(all(".hand .card", seat))),
    tokens: all(".token").map((token) => Number(token.dataset.square)),
    macarons: seats.map((seat) => Number(seat.querySelector(".macaron")?.textContent ?? 0)),
    pile: Number(document.querySelector(".pile").textContent.match(/\\d+/)[0]),
    round: document.querySelector(".round").textContent,
    hat: seats.findIndex((seat) => !seat.querySelector(".hat").hidden),
    top: top && !top.textContent.endsWith("wins") ? values(all(".card", top)) : null,
  };
}"""
SCRUB_AND_READ = f"""(moves) => moves.map((move) => {{
  const scrub = document.getElementById("scrub");
  scrub.value = move;
  scrub.dispatchEvent(new Event("input"));
  return ({READ_TABLE})();
}})"""


def table_of(state, watcher=None):
    players = range(len(state.hands))
    order = state.moves.next_order if state.moves else state.order
    return {
        "hands": [[card if watcher in (None, p) else None for card in state.hands[p]] for p in players],
        "tokens": state.tokens[:],
        "macarons": [state.finished.index(p) + 1 if p in state.finished else 0 for p in players],
        "pile": state.view(0)["pile"],
        "round": f"Round {state.round}",
        "hat": -1 if state.player is None else order[-1],
        "top": list(state.top.cards) if state.top else None,
    }


def tables(store, game, watcher=None):
    return {len(state.events): table_of(state, watcher) for state in states(store, game)}


def test_clicking_through_a_replay_of_the_site_follows_the_stored_game(page, classroom):
    page.goto((classroom.folder / "report/index.html").as_uri())
    follow(page.locator("text=The strongest table of 8").first)
    game = classroom.game(int(page.url.rpartition("/")[2].partition(".")[0]))
    expected, events = tables(classroom, game), classroom.events(game)
    for number in range(1, 12):
        assert current_move(page) == number
        if number in expected:
            assert page.evaluate(READ_TABLE) == expected[number]
        page.click("#forward")
    page.click("#back")
    assert current_move(page) == 11
    deals = [number for number, event in enumerate(events, 1) if event["type"] == "deal"]
    page.click("#later")
    assert page.evaluate(READ_TABLE) == expected[deals[1]]
    rows = sorted(page.locator(".seat").all(), key=lambda seat: seat.bounding_box()["y"])
    assert [int(seat.get_attribute("data-player")) for seat in rows] == events[deals[1] - 1]["order"]
    page.click("#earlier")
    assert current_move(page) == 1
    page.keyboard.press("End")
    assert [int(text[0]) for text in page.locator(".place").all_inner_texts()] == game.places


@pytest.mark.parametrize("watcher", [None, 3])
def test_every_decision_shows_the_engines_state_and_a_players_view_hides_the_rest(
    page, classroom, game, tmp_path, watcher
):
    watch(page, classroom, game, tmp_path)
    page.select_option("#view", "" if watcher is None else str(watcher))
    expected = tables(classroom, game, watcher)
    assert page.evaluate(SCRUB_AND_READ, list(expected)) == list(expected.values())


@pytest.mark.parametrize(
    ("seats", "rules"),
    [
        (2, {"board": {"star": 1, "squares": {1: "swap"}}, "hand_size": 30}),
        (3, {"board": {"star": 10_000}, "max_rounds": 3, "max_tricks": 2}),
        (5, {"deck": {"values": 14, "copies": 4, "jokers": 4}, "trick": "until_all_pass", "must_beat": False,
             "board": {"star": 9, "squares": {1: "back", 2: "bouffon", 3: "swap", 4: {"purple": 0}, 5: "forward"}}}),
    ],
)  # fmt: skip
def test_other_boards_decks_and_rules(page, tmp_path, seats, rules):
    store = play(tmp_path, seats, rules=rules, luck="off")
    watch(page, store, store.game(1), tmp_path)
    expected = tables(store, store.game(1))
    assert page.evaluate(SCRUB_AND_READ, list(expected)) == list(expected.values())
    assert not overflows(page)


def test_the_keyboard_plays_pauses_steps_and_changes_speed_and_view(page, classroom, game, tmp_path):
    page.clock.install(time=0)
    watch(page, classroom, game, tmp_path)
    page.clock.pause_at(3600)
    events = classroom.events(game)
    second_deal = next(number for number, event in enumerate(events, 1) if event.get("round") == 2)
    for key, expected in [
        ("ArrowLeft", 1), ("ArrowRight", 2), ("PageDown", second_deal), ("PageUp", 1), ("End", len(events)),
        ("ArrowRight", len(events)), ("Home", 1), ("Space", 2),
    ]:  # fmt: skip
        page.keyboard.press(key)
        assert current_move(page) == expected, key
    page.clock.run_for(3 * 900 + 10)
    assert current_move(page) == 5
    page.keyboard.press("Space")
    page.clock.run_for(5000)
    assert current_move(page) == 5
    for key in ("+", "+", "+", "-", "v"):
        page.keyboard.press(key)
    assert (page.input_value("#speed"), page.input_value("#view")) == ("4", "0")
    page.click("#play")
    page.clock.run_for(900 + 10)
    assert current_move(page) == 10
    page.keyboard.press("Space")  # The focused button must not be pressed as well.
    page.clock.run_for(5000)
    assert current_move(page) == 10


def test_a_link_opens_its_move_and_view(page, classroom, game, tmp_path):
    expected = tables(classroom, game, watcher=2)
    number = sorted(expected)[60]
    watch(page, classroom, game, tmp_path, f"#move={number}&view=2")
    assert page.evaluate(READ_TABLE) == expected[number]
    page.keyboard.press("ArrowRight")
    assert page.url.endswith(f"#move={number + 1}&view=2")
    assert page.get_attribute("#link", "href") == f"#move={number + 1}&view=2"
    for address, expected_move in [("#move=99999&view=9", len(classroom.events(game))), ("#move=x&view=__proto__", 1)]:
        page.goto("about:blank")
        watch(page, classroom, game, tmp_path, address)
        assert (current_move(page), page.input_value("#view")) == (expected_move, "")


def test_a_forfeit_is_shown_when_it_happens_without_its_detail(page, classroom, tmp_path):
    game = next(game for game in classroom.games() if game.faults and game.faults[0].event > 1)
    [fault] = game.faults
    watch(page, classroom, game, tmp_path, f"#move={fault.event - 1}")
    assert page.locator(".forfeit").count() == 0
    page.click("#forward")
    assert "crasher forfeits (crash)" in page.inner_text("#caption")
    assert page.locator(f".seat[data-player='{fault.player}'] .forfeit").count() == 1
    assert PRIVATE_LOG in fault.detail
    assert PRIVATE_LOG not in page.content()


def test_a_single_replay_needs_no_other_file_and_keeps_hostile_names_as_text(page, classroom, tmp_path):
    requests = []
    page.on("request", requests.append)
    game = next(game for game in classroom.games() if set(HOSTILE) <= set(game.bots))
    watch(page, classroom, game, tmp_path)
    assert len(requests) == 1
    assert set(HOSTILE) <= {name.get_attribute("title") for name in page.locator(".seat .name").all()}
    assert set(HOSTILE) <= set(page.locator("#result bdi").all_text_contents())
    assert page.locator("img, bdi b").count() == 0
    assert "bot-471" not in page.content()
    for width, height in [(360, 740), (1024, 768), (1920, 1080)]:
        page.set_viewport_size({"width": width, "height": height})
        assert not overflows(page)
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_a_replay_that_cannot_be_written_says_why(copy, game):
    with pytest.raises(InputError, match="Cannot write"):
        write_replay(copy, game.id, copy.folder)
    with pytest.raises(InputError, match="not a web page"):
        write_replay(copy, game.id, copy.folder / "results.sqlite")
    StoreReader(copy.folder).verify()


def test_another_game_is_told_as_text_even_once_its_file_is_gone(page, tmp_path):
    plug_in = shutil.copyfile(liars_dice.__file__, tmp_path / "dice.py")
    store = play(tmp_path / "out", 3, game=str(plug_in))
    game, rules = store.game(1), store.game_spec().load()
    events = store.events(game)

    def story():
        page.keyboard.press("End")
        return page.locator(".story p:not(.places)").all_text_contents()

    watch(page, store, game, tmp_path)
    full_story = story()
    assert full_story == [text.lstrip("\n") for text in narrate_game(rules, events, game.bots)]
    page.select_option("#view", "1")
    assert story() == [text.lstrip("\n") for text in narrate_game(rules, events, game.bots, player=1)] != full_story

    plug_in.unlink()
    page.goto(arena.write_report(store.folder).index.as_uri())
    follow(page.locator(".games a").first)
    assert story()[0].startswith("roll round 1")
    assert page.locator("#view option").count() == 1

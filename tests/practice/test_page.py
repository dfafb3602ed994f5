"""Play whole games on the page, in real browsers."""

import re
from contextlib import ExitStack
from random import Random

import pytest

from arena.games.bouffon.game import Bouffon
from tests.practice.browsing import (
    DESKTOP,
    PHONE,
    assert_usable,
    count,
    next_state,
    play_to_the_end,
    turn_by_keys,
    turn_by_touch,
    wait_for,
)
from tests.practice.support import UNMEASURED_RULES, screen_at, serving, setup_for
from tests.report.leagues import HOSTILE, tab_to
from tests.support.browsers.links import follow


@pytest.fixture
def start(serve):
    """`start(setup, *bots)` gives a running server, whose pages a browser may ask for."""
    with ExitStack() as servers:

        def start(setup, *bots):
            server = servers.enter_context(serving(setup, *bots))
            serve.addresses.append(server.address.removesuffix("play/"))
            return server

        yield start


def first_turn(page):
    while next_state(page) != "turn":
        page.click("#choices button")


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_whole_game_by_keyboard_alone_explains_each_rule_once(start, any_page, size):
    page, server = any_page, start(setup_for(UNMEASURED_RULES), "builtin:greedy", "builtin:random")
    page.set_viewport_size(size)
    page.goto(server.address)
    lessons = play_to_the_end(page, lambda: page.keyboard.press("Enter"), lambda: turn_by_keys(page))
    assert len(set(lessons)) == len(lessons)
    assert [lesson.partition(".")[0] for lesson in lessons[:3]] == ["The goal", "A round", "A trick"]
    assert {"Macarons", "The tokens move", "A swap square", "Past the star"} < {text.split(".")[0] for text in lessons}
    place = server.table.saved_game().ending.places[0]
    assert page.inner_text("#result-title").startswith("You won" if place == 1 else f"You finished {place}")

    tab_to(page, "#result [data-opens=new-game]")
    page.keyboard.press("Enter")
    assert_usable(page)
    tab_to(page, "#seating button")
    page.keyboard.press("Enter")
    wait_for(page, "#tray:not([data-state=over])")
    while next_state(page) == "lesson":
        assert page.inner_text("#prompt") not in lessons
        page.keyboard.press("Enter")


def test_a_newcomer_on_a_phone_learns_why_they_won_or_lost(start, new_chromium):
    server = start(setup_for(), "builtin:heuristic", "builtin:random", "builtin:greedy")
    page = new_chromium(server.address.removesuffix("play/"), has_touch=True, reduced_motion="reduce")
    page.set_viewport_size(PHONE)
    screen = screen_at(server.table)
    screen.ask("look")
    while max((turn := screen.next_turn())["view"]["tokens"]) < 36:  # The page plays only the last rounds.
        screen.ask("choose", turn=turn["number"], choice=len(turn["legal"]) - 1, lessons=["all"])
    page.goto(server.address)
    assert play_to_the_end(page, None, lambda: turn_by_touch(page)) == []

    saved = server.table.saved_game()
    rows = [[int(text.replace("\u2212", "-")) for text in row.locator("td").all_inner_texts()]
            for row in page.locator(".gains tbody tr").all()]  # fmt: skip
    tokens, places = saved.ending.events[-1]["tokens"], saved.ending.places
    assert [sum(row[:3]) for row in rows] == [row[3] for row in rows] == [tokens[places.index(p)] for p in (1, 2, 3, 4)]
    assert re.search("wins the game.*The main cause was.*Your luck.*Your choices", page.inner_text("#result"), re.S)
    [choice, *_] = saved.review.people[0].costly_choices
    follow(page.locator(".costly a").first)
    assert f"about to choose: {choice.played}. The bot expert would choose: {choice.better}" in page.inner_text(
        "#caption"
    )
    follow(page.locator("h1 a"))
    assert next_state(page) == "over"


def test_a_family_shares_one_screen_with_its_hands_hidden_between_turns(start, chromium):
    page, server = chromium, start(setup_for(UNMEASURED_RULES))
    page.goto(server.address)
    page.click("header [data-opens=new-game]")
    page.select_option("#table-size", "8")
    for seat, name in enumerate(HOSTILE[:2]):
        page.locator("#seat-list select").nth(seat).select_option(label="A person")
        page.locator("#seat-list input").nth(seat).fill(name)
    with page.expect_navigation():
        page.click("#seating button")
    assert next_state(page) == "lesson"
    page.click("text=Stop explaining")
    page.set_viewport_size(PHONE)
    page.emulate_media(reduced_motion="reduce")

    def take_turn():
        seats = page.locator(".seat:has(.hand .card:not(.hidden))").all()
        assert [int(seat.get_attribute("data-player")) for seat in seats] in ([], [0], [1])
        turn_by_keys(page)

    assert play_to_the_end(page, lambda: page.click("#choices button"), take_turn) == []
    assert set(HOSTILE[:2]) < set(page.locator(".gains bdi").all_inner_texts()) and count(page, "img, bdi b") == 0


def test_moves_come_at_a_pace_can_be_paused_and_seen_again_and_a_reload_goes_on(start, chromium):
    page, server = chromium, start(setup_for(), "builtin:greedy", "builtin:greedy", "builtin:greedy")
    page.clock.install(time=0)
    page.goto(server.address)
    page.click("text=Stop explaining")
    first_turn(page)
    page.clock.pause_at(3600)
    turn_by_keys(page)
    wait_for(page, "#tray[data-state=watching]")
    own_move = page.inner_text("#caption")
    page.clock.run_for(800)
    assert "Player opens with" in own_move == page.inner_text("#caption")
    page.clock.run_for(400)
    assert (next_move := page.inner_text("#caption")).split()[:2] == ["B", "greedy"]
    page.click("text=Pause")
    page.clock.run_for(10_000)
    assert page.inner_text("#caption") == next_move
    page.reload()
    wait_for(page, "#tray[data-state=watching]")
    assert page.inner_text("#caption") == next_move
    page.click("text=Skip ahead")
    wait_for(page, "#tray[data-state=turn]")
    page.keyboard.press("a")
    wait_for(page, "#tray[data-state=watching]")
    page.clock.run_for(2300)
    assert page.inner_text("#caption") == own_move


def test_a_game_without_a_viewer_is_played_from_its_text_and_a_list(start, chromium):
    page, server = chromium, start(setup_for(game="liars_dice"), "builtin:random")
    page.set_viewport_size(PHONE)
    page.goto(server.address)
    wait_for(page, "#guide[open]")
    page.keyboard.press("Escape")
    assert next_state(page) == "turn" and "Your dice:" in page.inner_text("#choices pre")
    play_to_the_end(page, None, lambda: page.locator("#choices button").last.click())
    assert count(page, "#outcome li") == 2 and "does not measure it" in page.inner_text("#review")


def test_a_stopped_server_is_explained_and_loses_no_move(start, chromium):
    page, server = chromium, start(setup_for(), "builtin:greedy")
    page.goto(server.address)
    first_turn(page)
    page.route("**/api", lambda route: route.abort())
    page.click(".pick >> nth=-1")
    page.click("#choices .main")
    assert next_state(page) == "error" and "Run the same command again" in page.inner_text("#prompt")
    page.unroute("**/api")
    page.problems.clear()
    page.click("text=Try again")
    assert next_state(page) != "error" and server.table.saved_game().has_begun


# This picks every subset of a hand, and collects what the buttons would send and what the page would say.
TRY_EVERYTHING = """([rules, turns]) => turns.map((turn) => {
  const [offered, reasons] = [new Set(), []];
  const say = (...parts) => parts.length === 1 && reasons.push(parts[0]);
  const actions = { choose: (index) => offered.add(index), say };
  for (let subset = 0; subset < 2 ** turn.view.hand.length; subset += 1) {
    const { element } = createChooser(turn, { rules }, actions);
    element.querySelectorAll(".pick").forEach((card, index) => subset >> index & 1 && card.click());
    for (const button of element.querySelectorAll(".action")) button.click();
  }
  const cards = [...createChooser(turn, { rules }, actions).element.querySelectorAll(".pick")];
  return { offered: [...offered], reasons: [...new Set(reasons)], refused: cards.map((card) => card.title) };
})"""


@pytest.mark.parametrize(
    "rules",
    [{}, {"deck": {"values": 14, "copies": 4, "jokers": 9}, "must_beat": False}, {"joker_max": 4, "hand_size": 6}],
)
def test_exactly_the_legal_choices_can_be_made_and_each_refusal_has_a_true_reason(start, chromium, rules):
    game, rng, turns = Bouffon(rules), Random(0), []
    state = game.start(4, b"seed")
    while len(turns) < 120 and state.player is not None:
        view = state.view(state.player)
        if view["phase"] == "cards" and len(view["hand"]) <= 6:
            turns.append({"view": view, "legal": [dict(action) for action in state.legal()]})
        state.apply(rng.choice(state.legal()))
    chromium.goto(start(setup_for(), "builtin:random").address)
    for turn, tried in zip(turns, chromium.evaluate(TRY_EVERYTHING, [game.rules, turns]), strict=True):
        hand, top = turn["view"]["hand"], turn["view"]["top"]
        assert sorted(tried["offered"]) == list(range(len(turn["legal"])))
        assert not any(re.search("undefined|NaN|null|false", reason) for reason in tried["reasons"])
        playable = {card for action in turn["legal"] for card in action.get("cards", ())}
        for card, reason in zip(hand, tried["refused"], strict=True):
            assert bool(reason) == (card not in playable)
            if reason:
                is_too_low = (card or min(game.rules["joker_max"], game.rules["deck"]["values"])) <= top["value"]
                assert ("not higher" if is_too_low else f"need {top['size']} cards") in reason

"""Check what a replay says about a game against the engine's own events."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from arena.games.bouffon.game import Bouffon
from arena.referee.game import places_with_forfeits
from arena.report.site.public import Heading, PublicForfeit, PublicGame
from arena.report.site.replay import ReplayRenderer
from tests.report.leagues import current_move

NAMES = ["ann", "ben", "cy", "dee", "eve", "flo", "gus", "hal"]
CROWDED = {"star": 12, "squares": {1: "back", 2: "bouffon", 3: "swap", 4: {"green": 7}, 5: "forward", 7: "swap",
                                   8: "bouffon", 9: {"purple": 2}, 10: "forward"}}  # fmt: skip
READ_FRAMES = """(moves) => moves.map((move) => {
  const scrub = document.getElementById("scrub");
  scrub.value = move;
  scrub.dispatchEvent(new Event("input"));
  const text = (element) => element.textContent.replace(/\\s+/g, " ").trim();
  const all = (selector) => [...document.querySelectorAll(selector)];
  return {
    caption: text(document.getElementById("caption")),
    race: text(document.querySelector(".race")),
    ahead: all(".seat .ahead").map((mark) => Number(mark.closest(".seat").dataset.player)),
    used: all(".track .used .number").map((number) => Number(number.textContent)),
  };
})"""


def player_label(player):
    return f"{'ABCDEFGH'[player]} {NAMES[player]}"


def random_game(rules, seats, seed):
    state, rng = Bouffon(rules).start(seats, b"%d" % seed), Random(seed)
    while state.player is not None:
        state.apply(rng.choice(state.legal()))
    return PublicGame("1", NAMES[:seats], state.places(), [], state.events, [])


def first_game_ending_with(condition, rules, seats):
    return next(game for seed in range(2000) if condition((game := random_game(rules, seats, seed)).events[-1]))


@pytest.fixture
def show(page, tmp_path):
    def show(rules, game, address=""):
        (tmp_path / "game.html").write_bytes(ReplayRenderer(Heading("League", "Game", Bouffon(rules))).page(game))
        page.goto("about:blank")
        page.goto((tmp_path / "game.html").as_uri() + address)
        return lambda *moves: page.evaluate(READ_FRAMES, moves)

    return show


@pytest.mark.slow
def test_every_move_on_the_board_is_given_its_reason(show):
    rules, seen = {"board": CROWDED, "hand_size": 2}, Counter()
    for seed in range(12):
        game = random_game(rules, seats := 3 + seed % 4, seed)
        numbers = [
            index
            for index, event in enumerate(game.events, 1)
            if event["type"] in ("round_end", "move", "square", "swap")
        ]
        for number, shown in zip(numbers, show(rules, game)(*numbers), strict=True):
            event, caption = game.events[number - 1], shown["caption"]
            if event["type"] == "round_end":
                finished, used = event["finished"], {}
                continue
            assert caption.startswith(player_label(event["player"]))
            if event["type"] == "move":
                macaron, steps = finished.index(event["player"]) + 1, event["to"] - event["from"]
                assert f"Macaron {macaron} of {seats} moves {steps} square" in caption
                is_idle = event["to"] in CROWDED["squares"] and game.events[number]["type"] != "square"
                assert ("does nothing" in caption) == is_idle
                assert not is_idle or f"{player_label(used[event['to']])} used it up this round" in caption
                assert ("not enough" in caption) == (event["to"] == 12)
                assert ("past the star" in caption) == (event["to"] > 12)
                seen.update(idle=is_idle, star=event["to"] == 12)
            elif event["type"] == "square":
                used[event["square"]] = event["player"]
                is_no_chain = event["to"] != event["square"] and event["to"] in CROWDED["squares"]
                assert ("only after a macaron's move" in caption) == is_no_chain
                seen.update({event["effect"]: 1, "no chain": is_no_chain})
            else:
                assert player_label(event["with"]) in caption
            assert sorted(shown["used"]) == sorted(used)
    assert len(+seen) == 9


def test_the_race_names_who_is_ahead_and_no_caption_says_leads(show):
    game = random_game({}, 3, 0)
    shown = show({}, game)(*range(1, len(game.events) + 1))
    assert [frame for frame in shown if "lead" in frame["caption"].replace("leads to", "")] == []
    assert not any("undefined" in frame["caption"] or "NaN" in frame["caption"] for frame in shown)
    kinds = Counter()
    for event, frame in zip(game.events, shown, strict=True):
        if event["type"] == "deal":
            furthest, second = sorted(event["tokens"])[:0:-1]
            leaders = [player for player, square in enumerate(event["tokens"]) if square == furthest]
            ahead = f"{player_label(leaders[0])} is ahead by {furthest - second}"
            expected = [ahead, "are level in front", "The race is level"][len(leaders) - 1]
            assert frame["race"].endswith(f"{expected} {41 - furthest} to go")
            assert frame["ahead"] == (leaders if len(leaders) < 3 else [])
            kinds[len(leaders)] += 1
    assert kinds[1] and kinds[3]


@pytest.mark.parametrize("orphan_lead", ["first_position", "last_position"])
def test_a_trick_names_who_really_opens_the_next(show, orphan_lead):
    rules = {"orphan_lead": orphan_lead, "max_rounds": 4}
    game = random_game(rules, 6, 0)
    numbers = [number for number, event in enumerate(game.events, 1) if event["type"] == "trick_won"]
    orphans = 0
    for number, shown in zip(numbers, show(rules, game)(*numbers), strict=True):
        winner, opener = (event["player"] for event in game.events[number - 1 : number + 1])
        assert shown["caption"].endswith(f"{'It' if opener == winner else player_label(opener)} opens the next one.")
        orphans += opener != winner
    assert orphans


def winner_of(end):
    return end["places"].index(1)


@pytest.mark.parametrize(
    ("rules", "condition", "reason"),
    [
        ({}, lambda end: sorted(end["tokens"])[-2] <= 12, "It is the only one past the star"),
        ({}, lambda end: end["tokens"][winner_of(end)] < max(end["tokens"]), "stands further on, but had a later"),
        ({}, lambda end: 12 < sorted(end["tokens"])[-2] < end["tokens"][winner_of(end)], "crossed too, but had a"),
        ({"max_rounds": 2}, lambda end: sorted(end["tokens"])[-2] < max(end["tokens"]) <= 12, "It is the furthest"),
        ({"max_rounds": 2}, lambda end: sorted(end["tokens"])[-2] == max(end["tokens"]) <= 12, "better last macaron"),
    ],
)
def test_the_end_says_why_the_winner_won(show, rules, condition, reason):
    rules = {"board": CROWDED, "hand_size": 2, **rules}
    game = first_game_ending_with(condition, rules, 4)
    [shown] = show(rules, game)(len(game.events))
    assert shown["caption"].startswith(f"{player_label(game.places.index(1))} wins the game")
    assert reason in shown["caption"]


def test_a_player_who_forfeited_is_out_of_the_race_and_the_end_says_so(page, show):
    rules = {"board": CROWDED}
    game = random_game(rules, 3, 0)
    first, second, last = game.places.index(1), game.places.index(2), len(game.events)

    def with_forfeits(*players):
        places = places_with_forfeits(game.places, dict.fromkeys(players))
        return replace(game, places=places, forfeits=[PublicForfeit(player, "timeout", 5) for player in players])

    at_the_fault, before_the_end, end = show(rules, with_forfeits(first))(5, last - 1, last)
    assert f"{player_label(first)} forfeits (timeout)" in at_the_fault["caption"]
    assert first not in before_the_end["ahead"]
    assert end["caption"].startswith(
        f"{player_label(second)} wins the game {player_label(first)} came first on the board, but had"
    )
    [end] = show(rules, with_forfeits(0, 1, 2))(last)
    assert end["caption"].startswith("Every player forfeited")
    assert "1st" not in page.text_content("#stage") + page.text_content("#result")


def test_a_winner_behind_a_forfeiter_is_told_why_it_beat_those_level_with_it(show):
    def second_and_third_are_level(end):
        second, third = (end["tokens"][end["places"].index(place)] for place in (2, 3))
        return second == third <= 12

    game = first_game_ending_with(second_and_third_are_level, rules := {"board": CROWDED, "hand_size": 2}, 3)
    first, second = game.places.index(1), game.places.index(2)
    places = places_with_forfeits(game.places, {first: None})
    [end] = show(rules, replace(game, places=places, forfeits=[PublicForfeit(first, "crash", 1)]))(len(game.events))
    assert end["caption"].endswith("the winner is level at the front, with the better last macaron.")
    assert end["race"] == f"{player_label(second)} has won"


def test_a_round_that_is_cut_short_says_so(show):
    rules = {"max_tricks": 1, "max_rounds": 1}
    game = random_game(rules, 3, 0)
    [shown] = show(rules, game)(1 + [event["type"] for event in game.events].index("round_end"))
    assert "A round stops after 1 trick" in shown["caption"]


def test_round_by_round_stops_once_in_each_round_after_its_moves(page, show):
    rules = {"board": CROWDED | {"star": 30}}
    game = random_game(rules, 5, 0)
    stops = [index for index, event in enumerate(game.events) if event["type"] in ("deal", "end")][1:]
    page.clock.install(time=0)
    read = show(rules, game, "#pace=rounds")
    page.clock.pause_at(3600)
    page.keyboard.press("Space")
    for stop in [*stops, len(game.events)]:
        assert current_move(page) == stop
        page.clock.run_for(3000)
    assert page.get_attribute("#play", "aria-label") == "Play again"
    page.keyboard.press("ArrowLeft")
    assert page.url.endswith(f"#move={stops[-1]}&pace=rounds")

    for number, (start, stop, shown) in enumerate(zip([0, *stops], stops, read(*stops), strict=False), 1):
        events = game.events[start:stop]
        first = next(event["player"] for event in events if event["type"] == "out")
        landings = sum(event["type"] == "move" and event["to"] in CROWDED["squares"] for event in events)
        triggered = sum(event["type"] == "square" for event in events)
        assert shown["caption"].startswith(f"Round {number}: {player_label(first)} takes the first macaron")
        assert shown["caption"].count("used up") == landings - triggered
        assert shown["caption"].count("swaps with") == sum(event["type"] == "swap" for event in events)


def test_only_the_last_player_on_a_go_last_square_is_said_to_go_last(show):
    rules = {"board": {"star": 12, "squares": dict.fromkeys(range(1, 5), "bouffon")}, "max_rounds": 1}
    game = random_game(rules, 4, 0)
    triggers = [event for event in game.events if event["type"] == "square"]
    [shown] = show(rules, game, "#pace=rounds")(len(game.events) - 1)
    assert len(triggers) == 4 and shown["caption"].count("will go last") == 1
    assert f"{'ABCD'[triggers[-1]['next_order'][-1]]} will go last" in shown["caption"]


@pytest.mark.parametrize("seats", range(2, 9))
def test_no_token_covers_the_word_start(page, show, seats):
    show({}, random_game({}, seats, 0))
    for width, height in [(1280, 720), (360, 740)]:
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        baseline = page.locator(".track .number", has_text="Start").evaluate(
            "word => word.getStartPositionOfChar(0).matrixTransform(word.getScreenCTM()).y"
        )
        assert min(token.bounding_box()["y"] for token in page.locator(".track .token circle").all()) > baseline


@pytest.mark.parametrize("view", ["2", "C", "c"])
def test_a_link_may_name_a_view_by_its_letter(page, show, view):
    show({}, random_game({}, 4, 0), f"#view={view}")
    assert page.input_value("#view") == "2"
    assert page.locator(".seat .card:not(.hidden)").count() == 5

"""Test practice games through the requests that a page sends."""

import json
import re
from contextlib import closing

import pytest

from arena.common.progress import ignore_progress
from arena.common.seeds import luck_seed
from arena.games.bouffon.game import Bouffon
from arena.practice.local_game import admit_opponents
from arena.practice.pages import PracticePages
from arena.practice.requests import BadRequestError, parse_request
from arena.practice.table import PracticeTable
from arena.referee.game import play_game
from arena.referee.in_process import play
from arena.referee.replay_seat import ReplaySeat
from tests.practice.support import SHORT_BOARD, Screen, screen_at, setup_for
from tests.support import SEED, write, write_bot
from tests.support.games import BIDS

PERSON, RANDOM, GREEDY = "", "builtin:random", "builtin:greedy"
SHORT = setup_for({"board": SHORT_BOARD})


@pytest.fixture
def table(tmp_path):
    return PracticeTable(SHORT, tmp_path / "game.json", seed=SEED)


@pytest.mark.parametrize("seats", range(2, 9))
def test_a_person_gets_exactly_what_a_bot_in_that_seat_would_see(table, seats):
    player = seats // 2
    screen = screen_at(table).start(*[GREEDY] * player, PERSON, *[RANDOM] * (seats - player - 1)).play()
    saved, game = table.saved_game(), SHORT.game.load()
    assert screen.events == [game.seen_by(event, player) for event in saved.ending.events]
    assert screen.state["places"] == saved.ending.places
    turns = [reply["state"]["turn"] for reply in screen.replies if reply["state"]["turn"]]
    assert {turn["view"]["you"] for turn in turns} == {player}
    assert str(SEED) not in json.dumps(screen.replies)
    # The referee plays the same game from the same seeds and choices.
    script = ReplaySeat(saved.ending.choices, 1)
    script.require_same_events(play_game(game, [script] * seats, saved.seeds), saved.ending.events)


def test_a_shared_screen_gets_a_hand_only_when_its_holder_asks_at_their_turn(table):
    screen = screen_at(table).start(PERSON, GREEDY, PERSON, PERSON).play()
    events, game = table.saved_game().ending.events, SHORT.game.load()
    assert {hand for event in screen.events if event["type"] == "deal" for hand in event["hands"]} == {None}
    assert {event["card"] for event in screen.events if event["type"] == "draw"} == {None}
    assert len(screen.events) == len(events)
    forced_turns = 0
    for reply in screen.replies:
        turn = reply["state"]["turn"]
        assert turn is None or set(turn) == {"number", "player"}
        if private := reply.get("private"):
            seen = [game.seen_by(event, turn["player"]) for event in events]
            assert private["view"]["you"] == turn["player"] and private["events"] == seen[: len(private["events"])]
            forced_turns += len(private["legal"]) == 1
    assert forced_turns, "A move that was made for a person would tell the others that there was no choice."


def test_a_table_that_is_opened_again_for_every_request_plays_the_same_game(table, tmp_path):
    def send(body):
        with closing(PracticeTable(SHORT, tmp_path / "other.json", seed=SEED)) as fresh:
            return fresh.answer(parse_request(body))

    bots = PERSON, RANDOM, "builtin:search", PERSON
    assert Screen(send).start(*bots).play().events == screen_at(table).start(*bots).play().events
    assert (tmp_path / "other.json").stat().st_mode & 0o077 == 0


def test_without_a_seed_every_game_has_a_new_secret(tmp_path):
    table, secrets = PracticeTable(SHORT, tmp_path / "game.json"), set()
    for _ in range(3):
        screen_at(table).start(PERSON, RANDOM)
        secrets.add(table.saved_game().seeds.secret)
    assert len(secrets) == 3 and min(secrets) > 2**64


def test_a_repeated_or_late_request_changes_nothing(table):
    screen = screen_at(table).start(PERSON, GREEDY).play(3)
    events, number = screen.events, screen.next_turn()["number"]
    for stale in ({"turn": number - 1}, {"turn": number + 1}, {"turn": number, "game": "another"}):
        assert set(screen.ask("choose", choice=0, **stale)) == set(screen.ask("reveal", **stale)) == {"state"}
        assert screen.events == events


def test_following_every_hint_plays_as_the_expert_does(tmp_path):
    table = PracticeTable(setup_for(), tmp_path / "game.json", seed=SEED)
    screen = screen_at(table).start(GREEDY, PERSON)
    while turn := screen.next_turn():
        screen.ask("choose", turn=turn["number"], choice=screen.ask("hint", turn=turn["number"])["hint"])
    [game] = play([GREEDY, "builtin:expert"], seed=SEED, events=True)
    assert table.saved_game().ending.events == game["events"]
    [person] = screen.ask("review")["review"]["people"]
    assert person["turns"] > 20 and (person["differences"], person["costly_choices"]) == (0, [])


def test_the_review_has_the_models_luck_and_choices_that_were_really_made(tmp_path):
    table = PracticeTable(setup_for(), tmp_path / "game.json", seed=SEED)
    screen = screen_at(table).start(PERSON, GREEDY)
    assert "review" not in screen.ask("review")
    [person] = screen.play().ask("review")["review"]["people"]
    events = table.saved_game().ending.events
    costs = [choice["cost"] for choice in person["costly_choices"]]
    assert 1 <= len(costs) <= 3 and costs == sorted(costs, reverse=True) and min(costs) > 0
    for choice in person["costly_choices"]:
        event = events[choice["move"]]
        assert event["player"] == 0 and Bouffon({}).show_action(event, ["Player", "greedy"]) == choice["played"]
        assert choice["better"] != choice["played"]
    [[luck, _]] = Bouffon({}).luck_model().measure([events], 2, b"", luck_seed(SEED, 1))
    assert person["luck"] == pytest.approx(luck, abs=1e-4)


COUNTS_ITS_TURNS = """
print("secret-hand", message["view"]["hand"], file=sys.stderr)
assert turn != {}
reply(turn % len(message["legal"]))
"""


@pytest.mark.parametrize("last_turn", [0, 3])
def test_an_authors_bot_goes_on_after_a_restart_and_its_log_waits_for_the_end(tmp_path, last_turn):
    path = write_bot(tmp_path / "mine.py", COUNTS_ITS_TURNS.format(last_turn))
    own_bots = {"own": admit_opponents([str(path)], SHORT, ignore_progress)[0]}
    pages = PracticePages("Practice", SHORT.game.load())

    def open_table(name):
        return closing(PracticeTable(SHORT, tmp_path / name, own_bots, SEED))

    with open_table("whole.json") as table:
        whole = screen_at(table).start(PERSON, "own").play()
    with open_table("halves.json") as table:
        first_half = screen_at(table).start(PERSON, "own").play(7)
        assert first_half.state["places"] is None and pages.replay_page(table.saved_game()) is None
        assert len(first_half.state["faults"]) == bool(last_turn)
    with open_table("halves.json") as table:
        second_half = screen_at(table)
        second_half.ask("look")
        assert second_half.events == first_half.events
        assert (second_half.play().events, second_half.state["faults"]) == (whole.events, whole.state["faults"])
        assert b"secret-hand" in pages.replay_page(table.saved_game())
    assert "secret-hand" not in json.dumps([reply for reply in whole.replies if not reply["state"]["places"]])


def test_a_game_without_a_viewer_is_played_from_its_text_and_hides_what_only_one_person_sees(tmp_path):
    setup = setup_for(game="liars_dice")
    alone = screen_at(PracticeTable(setup, tmp_path / "alone.json", seed=SEED)).start(PERSON, RANDOM)
    turn = alone.next_turn()
    assert "Your dice:" in turn["text"] and turn["labels"][0].startswith("bid ")
    assert re.fullmatch(r"\nRound 1: Player( \d)+", alone.events[0])
    assert alone.play().ask("review")["review"]["luck_left_in"] == "this game does not measure it"
    shared = screen_at(PracticeTable(setup, tmp_path / "shared.json", seed=SEED)).start(PERSON, PERSON).play()
    assert shared.events and not any("Round" in text for text in shared.events)


def test_a_simultaneous_choice_stays_secret_until_all_have_chosen(tmp_path):
    setup = setup_for(game=write(tmp_path / "bids.py", BIDS))

    def second_turn_after(choice):
        screen = screen_at(PracticeTable(setup, tmp_path / f"{choice}.json", seed=SEED)).start(PERSON, PERSON)
        screen.ask("choose", turn=0, choice=choice)
        return screen.next_turn(), screen.events

    assert second_turn_after(0) == second_turn_after(1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"type": "start", "players": [{}]}, "seats 2 to 8"),
        ({"type": "start", "players": [{}] * 9}, "seats 2 to 8"),
        ({"type": "start", "players": [{"bot": RANDOM}] * 2}, "one seat to a person"),
        ({"type": "start", "players": [{}, {"bot": "./mine.py"}]}, "no bot `./mine.py` here"),
        ({"type": "start", "players": [{"name": "x" * 41}, {}]}, "at most 40 characters"),
        ({"type": "choose", "turn": 0, "choice": 999}, "not one of your legal choices"),
        ({"type": "choose", "turn": 0, "choice": -1}, "cannot be read"),
        ({"type": "choose", "turn": 0, "choice": True}, "cannot be read"),
        ({"type": "cheat"}, "cannot be read"),
    ],
)
def test_a_bad_request_is_refused_and_the_game_stays(table, body, words):
    screen = screen_at(table).start(PERSON, RANDOM)
    before = screen.state["id"], screen.events
    with pytest.raises(BadRequestError, match=re.escape(words)):
        table.answer(parse_request(json.dumps({"game": screen.state["id"], **body}).encode()))
    screen.ask("look")
    assert (screen.state["id"], screen.events) == before


def test_a_damaged_file_or_other_rules_give_no_game(table, tmp_path):
    screen_at(table).start(PERSON, RANDOM)
    file = tmp_path / "game.json"
    assert screen_at(PracticeTable(setup_for(), file)).ask("look") == {"state": None}
    file.write_bytes(file.read_bytes()[:-9])
    assert screen_at(PracticeTable(SHORT, file)).ask("look") == {"state": None}

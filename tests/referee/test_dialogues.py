"""Test the protocol line by line, with no real process."""

import re

import pytest

from arena.common.errors import GameError, HostError
from arena.common.limits import Limits
from arena.common.seeds import GameSeeds
from arena.referee.channel import ProcessExited
from arena.referee.diagnosis import ExchangeFailure, diagnose
from arena.referee.faults import BotFault
from arena.referee.game import play_game
from arena.sandbox.clock import TimeUp
from arena.sandbox.transport import OverAllowanceError, RunEnvironment
from tests.referee.scripted import (
    GAME,
    GREETING,
    LEGAL,
    OPENING,
    VIEW,
    Dialogue,
    answers,
    exits,
    hears,
    logs,
    raises,
    says,
    sleeps,
)


def fault_of(step):
    with pytest.raises(BotFault) as raised:
        step()
    return raised.value


def test_a_whole_table():
    limits = {"move_ms": 50, "startup_ms": 10000, "memory_mb": 512, "bank_ms": 200}
    script = [
        hears("hello", protocol=1, game="bouffon", rules=GAME.rules, limits=limits),
        says({"ready": True}),
        hears("game_start", you=0, players=2, seed=7),
        hears("turn", id=1, view=VIEW, events=[], legal=LEGAL, time_ms=50, bank_ms=200),
        answers(1, 1),
        hears("game_end", places=[1, 2], events=[]),
        hears("game_start"),
        hears("turn", id=2),
        answers(2, {"type": "pass"}),
        hears("game_end"),
        hears("end of input"),
        logs(b"goodbye"),
        exits(0),
    ]
    dialogue = Dialogue(script, bank_ms=200)
    for expected in (1, 0):
        assert dialogue.start_game().turn() == expected
        assert dialogue.bots[0].paused
        dialogue.end_game()
    dialogue.seat.finish()
    assert dialogue.is_complete()
    assert dialogue.bots[0].closed
    assert dialogue.seat.take_log() == "goodbye"


def test_output_that_is_not_a_reply_is_logged_in_order():
    noise = [says(b'thinking\n{"depth": 3}\n'), answers(1), says(b'"action" is a word\n{"id": 2, "ac')]
    script = [*OPENING, hears("turn"), answers(1), hears("turn"), *noise, says(b'tion": 1}\r\nafter\n')]
    dialogue = Dialogue(script).start_game()
    assert [dialogue.turn(), dialogue.turn()] == [0, 1]
    dialogue.seat.close()
    assert dialogue.seat.take_log() == 'thinking\n{"depth": 3}\n{"id": 1, "action": 0}\n"action" is a word\nafter'


def test_a_key_may_be_spelled_with_escapes():
    script = [*OPENING, hears("turn"), says(b'noise\n{"id":1,"\\u0061ction":1}\n')]
    assert Dialogue(script).start_game().turn() == 1


def test_a_fault_ends_the_process_and_the_next_process_starts_at_turn_1():
    dialogue = Dialogue([*OPENING, hears("turn"), answers(1, 2)], [*OPENING, hears("turn", id=1), answers(1)])
    assert fault_of(dialogue.start_game().turn).kind == "illegal_action"
    assert dialogue.bots[0].closed
    assert dialogue.start_game().turn() == 0
    assert dialogue.is_complete()


def test_three_faults_in_a_row_abandon_the_table_and_start_no_fourth_process():
    dialogue = Dialogue(*[[hears("hello"), exits(1)]] * 3)
    assert [fault_of(dialogue.start_game).kind for _ in range(4)] == ["startup"] * 3 + ["abandoned"]


def test_a_bot_that_does_not_exit_is_ended_with_no_fault():
    dialogue = Dialogue([*GREETING, hears("end of input"), sleeps(10_000)])
    dialogue.seat.greet()
    dialogue.seat.finish()
    assert dialogue.bots[0].closed
    assert dialogue.clock.time == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize(
    ("steps", "kind", "detail"),
    [
        ([logs(b"/builds/bot/main.c in /scratch/x\n"), exits(-11)], "crash", "main.c in $TMPDIR/x"),
        ([says(b"x" * 60_000)] * 18, "output_limit", "more than 1 MB"),
        ([says(b'{"id":1,"action":0}')], "timeout", "end with a newline"),
        ([raises(OverAllowanceError("used too much", "Use less.", memory=True))], "memory", "it used too much"),
    ],
)
def test_a_failed_exchange_becomes_the_right_fault(steps, kind, detail):
    fault = fault_of(Dialogue([*OPENING, hears("turn"), *steps]).start_game().turn)
    assert fault.kind == kind
    assert detail in fault.detail


@pytest.mark.parametrize(
    ("reply", "kind", "detail"),
    [
        (
            says(b'hm{"id": 1, "action": 0}\n'),
            "timeout",
            '`hm{"id": 1, "action": 0}`, is not a reply: there is other text',
        ),
        (says(b"{'id': 1, 'action': 0}\n"), "timeout", "`{'id': 1, 'action': 0}`, is not a reply: it is a Python dict"),
        (answers(1, float("nan")), "timeout", "not valid JSON"),
        (says(0), "timeout", 'not an object with "ready" or "action"'),
        *((answers(1, action), "bad_reply", "whole number") for action in (True, 0.0, "0", None, [0])),
        (says({"action": 0}), "bad_reply", 'it has no "id"'),
        *((answers(turn), "bad_reply", "never sent") for turn in (2, 0, True, 1.0, "1")),
        *((answers(1, action), "illegal_action", 'outside "legal"') for action in (-1, 10**6, len(LEGAL))),
        (answers(1, {"type": "resign"}), "illegal_action", 'not in "legal", which holds {"type":'),
        (answers(1, {"type": "play", "cards": 5}), "illegal_action", 'not in "legal"'),
    ],
)
def test_a_wrong_reply_has_its_kind_and_says_what_to_fix(reply, kind, detail):
    fault = fault_of(Dialogue([*OPENING, hears("turn"), reply]).start_game().turn)
    assert fault.kind == kind
    assert detail in fault.detail


def test_a_reply_to_an_earlier_turn_does_not_count():
    dialogue = Dialogue([*OPENING, hears("turn"), answers(1), hears("turn"), answers(1)]).start_game()
    dialogue.turn()
    fault = fault_of(dialogue.turn)
    assert fault.kind == "timeout"
    assert "earlier turn" in fault.detail


@pytest.mark.parametrize("error", [HostError("the host's"), OSError("a seat's"), KeyError("the engine's")])
def test_a_failure_in_a_seat_is_neither_the_games_nor_a_forfeit(error):
    seats = [Dialogue([*OPENING, hears("turn"), raises(error)]).seat for _ in range(2)]
    with pytest.raises(type(error)) as raised:
        play_game(GAME, seats, GameSeeds(1, 1))
    assert raised.value is error


def test_a_view_that_is_not_json_is_the_games_failure():
    with pytest.raises(GameError, match=r"'bouffon'.*TypeError"):
        Dialogue(OPENING).start_game().seat.turn({"hand": object()}, [], LEGAL)


@pytest.mark.parametrize(
    ("fields", "kind", "detail"),
    [
        ({"cause": TimeUp()}, "timeout", r"Flush stdout after each reply\.$"),
        ({"cause": TimeUp(), "environment": RunEnvironment(language="python")}, "timeout", r"every turn\.$"),
        ({"cause": TimeUp(), "environment": RunEnvironment(language="cpp")}, "timeout", r"with std::endl\.$"),
        ({"cause": TimeUp(), "environment": RunEnvironment(language="java")}, "timeout", "System.out.*`bank: 500ms`"),
        ({"cause": ProcessExited(0), "environment": RunEnvironment(language="c")}, "crash", r"answering\. Keep"),
        ({"cause": TimeUp(), "limits": Limits(bank_ms=500)}, "timeout", r"\b1 s\b.*\b500 ms bank"),
        ({"cause": TimeUp(), "turn": 0}, "startup", r"no reply.*\b10 s\b"),
        ({"cause": TimeUp(), "unread_input": True}, "timeout", "stopped reading"),
        ({"cause": ProcessExited(1), "stderr": b"MemoryError"}, "memory", "ran out.*512 MB"),
        ({"cause": ProcessExited(139)}, "crash", "signal 11"),
        ({"cause": ProcessExited(1), "stderr": b"socket: refused"}, "crash", "no network"),
    ],
)
def test_a_diagnosis_needs_only_a_plain_value(fields, kind, detail):
    fault = diagnose(
        ExchangeFailure(**{"turn": 3, "limits": Limits(), "environment": RunEnvironment(confined=True)} | fields)
    )
    assert fault.kind == kind
    assert re.search(detail, fault.detail)

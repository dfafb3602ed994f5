"""Test several turns in one message, line by line, on a fake clock."""

import pytest

from arena.referee.faults import BotFault
from tests.referee.scripted import LEGAL, VIEW, Dialogue, answers, computes, hears, says, sleeps, unnoticed, waits

OPENING = (
    hears("hello"),
    says({"ready": True, "parallel": 3}),
    *(hears("game_start", game=game) for game in (1, 2, 3)),
)
TURNS = [hears("turn", id=number, game=number) for number in (1, 2, 3)]


def ask_three(*script, **limits):
    """Ask for three turns in one message. Return the choices, the timer of each game, and the seat."""
    dialogue = Dialogue([*OPENING, *TURNS, *script], **limits)
    dialogue.seat.greet()
    process = dialogue.seat.process
    timers = [process.start_game(0, 2, 7, dialogue.seat.timing) for _ in range(3)]
    choices = process.ask_batch([(timer, VIEW, [], LEGAL) for timer in timers])
    assert dialogue.is_complete()
    assert dialogue.bots[0].paused
    return choices, timers, dialogue.seat


@pytest.mark.parametrize("spends", [computes, sleeps])
def test_a_turns_clock_starts_at_the_reply_before_it(spends):
    choices, _, seat = ask_three(spends(40), answers(1, 1), spends(40), answers(2), spends(40), answers(3, 1))
    assert choices == [1, 0, 1]
    assert (seat.timing.moves, seat.timing.slowest) == (3, pytest.approx(0.04, abs=0.005))


@pytest.mark.parametrize("spends", [computes, sleeps])
def test_quick_turns_give_no_extra_time_to_a_slow_one(spends):
    with pytest.raises(BotFault, match=r"turn 2\b.*\b50 ms") as raised:
        ask_three(answers(1), spends(70), answers(2), answers(3))
    assert raised.value.kind == "timeout"


def test_a_busy_host_costs_nothing():
    assert ask_three(waits(300), answers(1), waits(300), answers(2), answers(3))[0] == [0, 0, 0]


def test_each_game_has_its_own_bank():
    _, timers, _ = ask_three(answers(1), computes(80), answers(2), computes(140), answers(3), bank_ms=100)
    assert [timer.bank_ms for timer in timers] == [100, pytest.approx(70, abs=1), pytest.approx(10, abs=1)]


def test_replies_may_come_at_once_between_prints_and_as_objects():
    assert ask_three(unnoticed(answers(1, 1), answers(2), answers(3, 1)))[0] == [1, 0, 1]
    choices, _, seat = ask_three(unnoticed(answers(1, {"type": "draw"}), says(b"hm\n"), answers(2), answers(3, 1)))
    assert (choices, seat.take_log()) == ([1, 0, 1], "hm")


@pytest.mark.parametrize(
    ("replies", "kind", "pattern"),
    [
        ([answers(2), answers(1), answers(3)], "bad_reply", "later turn.*order"),
        ([answers(1), answers(2, 2), answers(3)], "illegal_action", "turn 2 .* outside"),
        ([answers(1), answers(2, -1), answers(3)], "illegal_action", "turn 2 .* outside"),
        ([answers(1), answers(2), answers(4)], "bad_reply", "never sent"),
        ([answers(1), answers(1), answers(2)], "timeout", "turn 3 "),
    ],
)
def test_a_wrong_reply_in_a_batch_is_a_fault(replies, kind, pattern):
    with pytest.raises(BotFault, match=pattern) as raised:
        ask_three(unnoticed(*replies))
    assert raised.value.kind == kind

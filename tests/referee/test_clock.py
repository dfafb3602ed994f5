"""Test how much time a turn is charged, on a fake clock, under a limit of 50 ms."""

from random import Random

import pytest

from arena.common.errors import HostError
from arena.referee.faults import BotFault
from tests.referee.scripted import (
    OPENING,
    Dialogue,
    answers,
    computes,
    costs_the_referee,
    hears,
    logs,
    resumption,
    says,
    sleeps,
    unnoticed,
    waits,
)

NOISE = says(b"{" + b"\n" * 65535)


def charged_ms(*steps, **limits):
    """Return the milliseconds charged for a turn in which the bot takes these steps, or the kind of its fault."""
    dialogue = Dialogue([*OPENING, hears("turn"), *steps], **limits).start_game()
    try:
        dialogue.turn()
    except BotFault as fault:
        return fault.kind
    return 1000 * dialogue.seat.timing.seconds


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([computes(2)], 2),
        ([computes(49)], 49),
        ([sleeps(49)], 49),
        ([NOISE, computes(20), logs(b"hm"), NOISE, computes(20)], 40),
        ([waits(3000), computes(20), waits(3000), computes(29)], 49),
        ([computes(10), costs_the_referee(15), NOISE], 25),
        ([unnoticed(computes(30))], 30),
    ],
)
def test_the_recorded_time_is_what_the_bot_took(steps, expected):
    assert charged_ms(*steps, answers(1)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    "steps",
    [
        [computes(51), answers(1)],
        [sleeps(51), answers(1)],
        [sleeps(30), computes(26), answers(1)],
        [NOISE, NOISE, computes(400), answers(1)],
        [unnoticed(NOISE, computes(400), answers(1))],
        [unnoticed(computes(51), answers(1))],
        [unnoticed(computes(51), answers(1, action=99))],
        [*[computes(1), logs(b".")] * 51, answers(1)],
        [*[costs_the_referee(10), NOISE] * 6, answers(1)],
        [sleeps(10), unnoticed(sleeps(100)), sleeps(1), answers(1)],
    ],
)
def test_a_late_reply_is_never_played(steps):
    assert charged_ms(*steps) == "timeout"


@pytest.mark.parametrize(
    "steps",
    [
        [unnoticed(computes(45), answers(1), sleeps(5000))],
        [unnoticed(waits(5000), computes(45), answers(1))],
        [sleeps(45), unnoticed(waits(5000), answers(1))],
        [unnoticed(waits(5000), sleeps(5)), sleeps(20), answers(1)],
        [unnoticed(computes(45), answers(1), sleeps(60_000), resumption())],
    ],
)
def test_a_delayed_referee_causes_no_timeout(steps):
    assert charged_ms(*steps) <= 50


def test_cpu_time_decides_a_timeout_whatever_the_bot_prints_and_however_busy_the_host():
    rng = Random(0)
    for _ in range(200):
        slices = [rng.uniform(0, 15) for _ in range(rng.randint(1, 12))]
        steps = []
        for ms in slices:
            steps += [rng.choice([waits(rng.uniform(0, 200)), NOISE, logs(b".")])]
            steps += [rng.choice([computes(ms), unnoticed(computes(ms))])]
        charged = charged_ms(*steps, answers(1))
        if sum(slices) > 50:
            assert charged == "timeout"
        else:
            assert sum(slices) - 0.01 <= charged <= max(sum(slices), 5) + 0.01


def test_cpu_that_a_suspended_referee_did_not_see_blames_nobody():
    with pytest.raises(HostError, match="suspended"):
        charged_ms(unnoticed(computes(1), answers(1), computes(3000), resumption()))
    assert charged_ms(unnoticed(computes(3000), resumption()), computes(1), answers(1)) == "timeout"


def test_a_host_that_starves_a_bot_is_the_hosts_failure():
    with pytest.raises(HostError, match="too busy"):
        charged_ms(waits(100_000), answers(1))


def test_a_turn_pays_only_for_its_own_cpu():
    quick = [step for turn in range(1, 41) for step in (hears("turn"), computes(4), answers(turn))]
    dialogue = Dialogue([*OPENING, *quick, hears("turn"), computes(49), answers(41)]).start_game()
    assert [dialogue.turn() for _ in range(41)] == [0] * 41
    assert dialogue.seat.timing.slowest == pytest.approx(0.049)


def test_the_bank_pays_what_passes_the_limit_and_is_full_again_for_each_game():
    script = [
        *OPENING,
        *(hears("turn", time_ms=50, bank_ms=500), computes(350), answers(1)),
        *(hears("turn", time_ms=50, bank_ms=200), computes(10), answers(2)),
        *(hears("turn", bank_ms=200), sleeps(200), answers(3)),
        *(hears("turn", bank_ms=50), waits(900), computes(99.5), answers(4)),
        *(hears("turn", bank_ms=0), computes(49), answers(5)),
        *(hears("game_end"), hears("game_start")),
        *(hears("turn", bank_ms=500), computes(540), answers(6)),
        *(hears("turn", bank_ms=10), computes(61), answers(7)),
    ]
    dialogue = Dialogue(script, bank_ms=500).start_game()
    assert [dialogue.turn() for _ in range(5)] == [0] * 5
    dialogue.end_game()
    assert dialogue.start_game().turn() == 0
    with pytest.raises(BotFault, match=r"\b50 ms.*\b500 ms bank") as raised:
        dialogue.turn()
    assert raised.value.kind == "timeout"
    assert (dialogue.seat.timing.slowest, dialogue.seat.timing.bank_used) == pytest.approx((0.54, 0.5))


def test_the_bank_does_not_lengthen_start_up():
    dialogue = Dialogue([hears("hello"), computes(101), says({"ready": True})], startup_ms=100, bank_ms=500)
    with pytest.raises(BotFault, match="100 ms") as raised:
        dialogue.start_game()
    assert raised.value.kind == "startup"

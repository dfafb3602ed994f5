"""Test that one flipped bit, anywhere in a store, gives either the undamaged answer or a refusal."""

from random import Random

import pytest

import arena
from tests.results.store.stores import (
    QUESTIONS,
    REFUSED,
    copy_store,
    files_in,
    flip_bit,
    read_answers,
    read_archive,
    wrong_answers,
)
from tests.support import RELEASED

FLIPS = 40
PAGE_BYTES = 4096


def choose_flips(data, seed):
    """Return the position and the bit of each flip.

    Half are in the pages' headers, where a bit does the most harm. The others are in bytes that are in use.
    """
    rng = Random(seed)
    headers = [
        *range(112),
        *(page + offset for page in range(PAGE_BYTES, len(data), PAGE_BYTES) for offset in range(16)),
    ]
    used = [position for position, byte in enumerate(data) if byte]
    return [(rng.choice(places), rng.randrange(8)) for _ in range(FLIPS // 2) for places in (headers, used)]


def count_refusals(folder, questions):
    path = folder / "results.sqlite"
    original = path.read_bytes()
    expected = read_answers(folder, questions)
    refusals = 0
    assert REFUSED not in expected.values()
    for position, bit in choose_flips(original, seed=1):
        damaged = flip_bit(original, position, bit)
        path.write_bytes(damaged)
        answers = read_answers(folder, questions)
        assert wrong_answers(answers, expected) == [], (position, bit)
        assert files_in(folder) == {path.name: damaged}, (position, bit)
        refusals += REFUSED in answers.values()
    return refusals


@pytest.mark.slow
def test_no_flip_changes_an_answer(folder):
    assert FLIPS // 4 < count_refusals(folder, QUESTIONS | {"archive": read_archive}) < FLIPS


def ranking(folder):
    rows = arena.load(folder).standings()
    return [row | {"version": None, "author": None} for row in rows if not row["excluded"]]


def games_without_details(folder):
    games = arena.load(folder).games(events=True)
    return [game | {"faults": [(fault["player"], fault["kind"]) for fault in game["faults"]]} for game in games]


def test_no_flip_changes_the_first_releases_games_ranking_or_logs(tmp_path):
    """Leave out free text, such as a fault's detail, because format 1 has nothing to check it against.

    format1_check.py lists the damage that goes unnoticed.
    """
    folder = copy_store(RELEASED / "format-1.sqlite", tmp_path)
    questions = {"ranking": ranking, "games": games_without_details, "logs": QUESTIONS["logs"]}
    assert FLIPS // 4 < count_refusals(folder, questions) < FLIPS

"""One flipped bit, anywhere in the file, gives the undamaged answer or a refusal."""

from random import Random

import arena
from tests.results.store.stores import QUESTIONS, REFUSED, answers, copy_of, files_in, flipped, wrong
from tests.support import RELEASED

FLIPS = 100
PAGE = 4096


def flips(data, seed):
    """Half are in the pages' headers, where a bit does the most harm, and half in bytes that are in use."""
    rng = Random(seed)
    headers = [*range(112), *(page + offset for page in range(PAGE, len(data), PAGE) for offset in range(16))]
    used = [position for position, byte in enumerate(data) if byte]
    return [(rng.choice(places), rng.randrange(8)) for _ in range(FLIPS // 2) for places in (headers, used)]


def refusals_under_flips(folder, questions):
    path = folder / "results.sqlite"
    whole, expected, refusals = path.read_bytes(), answers(folder, questions), 0
    assert REFUSED not in expected.values()
    for position, bit in flips(whole, seed=1):
        path.write_bytes(damaged := flipped(whole, position, bit))
        given = answers(folder, questions)
        assert wrong(given, expected) == [], (position, bit)
        assert files_in(folder) == {path.name: damaged}, (position, bit)
        refusals += REFUSED in given.values()
    return refusals


def test_no_flip_changes_an_answer(folder):
    assert FLIPS // 4 < refusals_under_flips(folder, QUESTIONS) < FLIPS


def ranking(folder):
    rows = arena.load(folder).standings()
    return [row | {"version": None, "author": None} for row in rows if not row["excluded"]]


def games_without_details(folder):
    games = arena.load(folder).games(events=True)
    return [game | {"faults": [(fault["player"], fault["kind"]) for fault in game["faults"]]} for game in games]


def test_no_flip_changes_the_first_releases_games_ranking_or_logs(tmp_path):
    """Its free text, such as a fault's detail, is stored once: docs/reference/results.md lists what goes unnoticed."""
    folder = copy_of(RELEASED / "format-1.sqlite", tmp_path)
    questions = {"ranking": ranking, "games": games_without_details, "logs": QUESTIONS["logs"]}
    assert FLIPS // 4 < refusals_under_flips(folder, questions) < FLIPS

"""Makes the course's stores, and notes what a release gives when it goes on from each.

Run it with that release on the path, and never with a later one:

    git worktree add ../release 067e66c
    PYTHONPATH=../release python -P tests/released/record.py

A store holds its bots' paths, so the course is played in /srv/course, which must be free.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

import arena

HERE = Path(__file__).parent
FORMATS = ("round_robin", "gauntlet")
STATES = ("finished", "unfinished")
ESTIMATES = ("rank_range", "clear_of_next", "more_games")
"""These say how sure the standings are, which a later release may work out better."""


def resume(course, league):
    return arena.run(league, course / "out", workers=1)


def extend(course, league):
    league.write_text(league.read_text().replace("games_per_bot: 4", "games_per_bot: 9"))
    return resume(course, league)


def update(course, league):
    """One bot changes, one is mended, and one comes late."""
    for name in ("ben.py", "cy.py", "eve.py"):
        shutil.copyfile(course / "drafts/ada.py", course / "in" / name)
    return arena.run(league, course / "out", workers=1, update=True)


def read(course, league):
    return arena.load(course / "out")


STEPS = (read, resume, extend, update)


def summary(results, keys, **order):
    """Hashes of the games and of the standings, and how many games there are."""
    games = list(results.games(events=True))
    rows = [{key: row[key] for key in keys} for row in results.standings(**order)]
    return [len(games), *(hashlib.sha256(json.dumps(part).encode()).hexdigest()[:16] for part in (games, rows))]


def set_out(course, store=None):
    shutil.copytree(HERE / "course", course, ignore=shutil.ignore_patterns("__pycache__"))
    if store:
        (course / "out").mkdir()
        shutil.copyfile(HERE / f"{store}.sqlite", course / "out/results.sqlite")
    return course


def _stop_half_way(progress):
    if progress.stage == "playing" and progress.done > progress.total / 2:
        raise KeyboardInterrupt


def _make_store(course, league, state):
    if state == "unfinished":
        with suppress(KeyboardInterrupt):
            arena.run(league, course / "out", workers=1, progress=_stop_half_way)
        return
    shutil.copyfile(course / "drafts/ada.py", course / "in/ada.py")
    resume(course, league)
    shutil.copyfile(HERE / "course/in/ada.py", course / "in/ada.py")
    arena.run(league, course / "out", workers=1, update=True)


def main():
    course, expected = Path("/srv/course"), {}
    for name, state in ((name, state) for name in FORMATS for state in STATES):
        store, league = f"format-1-{name}-{state}", course / f"{name}.yaml"
        _make_store(set_out(course), league, state)
        shutil.copyfile(course / "out/results.sqlite", HERE / f"{store}.sqlite")
        expected["keys"] = keys = [key for key in read(course, league).standings()[0] if key not in ESTIMATES]
        for step in STEPS:
            shutil.rmtree(course)
            expected[f"{store} {step.__name__}"] = summary(step(set_out(course, store), league), keys)
        shutil.rmtree(course)
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in expected.items())
    (HERE / "course.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()

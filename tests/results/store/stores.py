"""Provide ways to damage a store, and to read every answer that it gives."""

import shutil
import sqlite3
from contextlib import closing

import arena
from arena.results.store.archive import Archive
from arena.results.store.checksums import ID_LIMIT
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader

REFUSED = "refused"


def copy_store(path, folder):
    folder.mkdir(exist_ok=True)
    shutil.copyfile(path, folder / "results.sqlite")
    return folder


def edit(folder, script):
    with closing(sqlite3.connect(folder / "results.sqlite", isolation_level=None)) as database:
        database.executescript(script)


def select(folder, query):
    with closing(sqlite3.connect(folder / "results.sqlite")) as database:
        return database.execute(query).fetchall()


def flip_bit(data, position, bit=0):
    damaged = bytearray(data)
    damaged[position] ^= 1 << bit
    return bytes(damaged)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != "run.lock"}


def _grades(folder):
    return StoreReader(folder).settings.grading and arena.grade(folder)


def _sources(folder):
    store = StoreReader(folder).snapshot()
    return arena.load(folder).versions(), [store.source(bot) for bot in store.versions() if bot.source_kept]


def _logs(folder):
    store = StoreReader(folder).snapshot()
    return [list(store.logs(bot.name)) for bot in store.bots() if not bot.excluded]


def _resume_state(folder):
    """Return everything that a run reads in order to resume."""
    store = StoreReader(folder)
    store.verify()
    tables = [store.tables(state) for state in (PLANNED, PLAYED, SET_ASIDE)]
    return store.settings, store.bots(), store.next_game(), tables


def read_archive(folder):
    """Return what a server's pages can show of each version."""
    archive, ids = Archive(folder), range(ID_LIMIT)
    answers = {}
    for bot in StoreReader(folder).versions():
        tables = list(archive.tables(bot.version, ids, newest_first=True))
        answers[bot.version] = {
            "tables": tables,
            "games": archive.games([game for table in tables for game in table.game_ids]),
            "opponents": archive.games_by_opponent(bot.version),
            "forfeits": list(archive.forfeited_games(bot.version, ids, newest_first=False)),
            "logs": list(archive.logs(bot.version, ids, newest_first=False)),
        }
    return answers


QUESTIONS = {
    "standings": lambda folder: arena.load(folder).standings(),
    "times": lambda folder: arena.load(folder).standings(times=True),
    "games": lambda folder: list(arena.load(folder).games(events=True)),
    "protections": lambda folder: StoreReader(folder).protections(),
    "grades": _grades,
    "logs": _logs,
    "sources": _sources,
    "resume state": _resume_state,
}


def read_answers(folder, questions=QUESTIONS):
    """Return the answer to each question, or REFUSED if arena reports damage. Any other exception fails the test."""
    answers = {}
    for name, ask in questions.items():
        try:
            answers[name] = ask(folder)
        except arena.InputError as error:
            assert "damaged" in str(error)
            assert "copy" in str(error)
            answers[name] = REFUSED
    return answers


def wrong_answers(answers, expected):
    """Return the questions whose answer is neither the expected one nor a refusal."""
    return [name for name in expected if answers[name] not in (REFUSED, expected[name])]

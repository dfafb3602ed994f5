"""The settings, the bots and the schedule must agree with each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import msgspec

from arena.league.model import GAUNTLET, ROUND_ROBIN
from arena.league.schedule.tables import most_rotations
from arena.results.store.contents import Contents
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.failures import Damage
from arena.results.store.schema import TableRow

# These have defaults, so that a damaged key would not show when they are decoded.
_LIMITS_KEYS = {"move_ms", "startup_ms", "memory_mb"}
_GRADING_KEYS = {"base", "beat", "rank_bonus"}
_STUDENT_KEYS = {"name", "id", "team", "bot", "aliases"}

_PROTECTIONS = re.compile(r"(landlock-\d+ seccomp rlimits( namespaces)?)?")


def check_league(contents: Contents) -> None:
    _check_settings(contents)
    if not contents.bots and not contents.table_rows and contents.league.next_game == 1:
        return  # The first run was stopped before it had planned anything.
    _check_bots(contents)
    _check_tables(contents)
    _check_balance(contents)


def _check_settings(contents: Contents) -> None:
    settings = contents.settings
    stored: dict[str, Any] = msgspec.json.decode(contents.league.settings)
    expected: list[tuple[Mapping[str, Any], set[str]]] = [(stored["limits"], _LIMITS_KEYS)]
    expected += [(student, _STUDENT_KEYS) for student in stored["roster"] or ()]
    if stored["grading"] is not None:
        expected.append((stored["grading"], _GRADING_KEYS))
    for values, keys in expected:
        if missing := keys - values.keys():
            raise Damage(f"its settings lack `{min(missing)}`")
    if settings.format not in (ROUND_ROBIN, GAUNTLET):
        raise Damage("its league has no known format")
    if settings.game_file is not None and settings.game_version is None:
        raise Damage("its game's file has no version")


def _check_bots(contents: Contents) -> None:
    for expected_id, row in enumerate(contents.bot_rows, 1):
        bot = contents.bots[row.id]
        if row.id != expected_id:
            raise Damage(f"bot {expected_id} is missing")
        if row.name != bot.name or row.current not in (0, 1) or (bot.excluded is None) != (bot.excluded_kind is None):
            raise Damage(f"bot {row.id} disagrees with its details")
    latest = {row.name: row.id for row in contents.bot_rows}
    if not contents.current or any(latest[bot.name] != bot_id for bot_id, bot in contents.current.items()):
        raise Damage("the wrong versions of its bots are marked as current")
    names = {bot.name for bot in contents.current.values()}
    if contents.settings.grading and not names.issuperset(contents.settings.grading.beat):
        raise Damage("its grading names a bot that is not in the league")


def _check_tables(contents: Contents) -> None:
    free_id = 1
    for row in contents.table_rows:
        table = contents.table(row)
        seats = len(table.bots)
        if seats == 0 or len(set(table.bots)) != seats or not 1 <= row.rotations <= most_rotations(seats):
            raise Damage(f"table {row.id} has impossible bots or rotations")
        if not _has_sound_state(row):
            raise Damage(f"table {row.id} is in an impossible state")
        if row.id < free_id:
            raise Damage(f"table {row.id} overlaps the one before it")
        free_id = row.id + table.games
    if not free_id <= contents.league.next_game < 2**32:
        raise Damage("its next game's id does not follow its tables")
    if not all(_PROTECTIONS.fullmatch(" ".join(names)) for names in contents.protections()):
        raise Damage("a table was played under unknown protections")


def _has_sound_state(row: TableRow) -> bool:
    traces_of_play = (row.finished, row.arena, row.protections)
    if row.state == PLANNED:
        return traces_of_play == (None, None, None)
    return row.state in (PLAYED, SET_ASIDE) and None not in traces_of_play


def _check_balance(contents: Contents) -> None:
    """At each table size, every contestant gets as many games as the others. This is how a lost table shows."""
    settings, playing = contents.settings, contents.playing
    gauntlet = settings.format == GAUNTLET
    contestants = {bot_id for bot_id in playing if not (gauntlet and contents.bots[bot_id].staff)}
    games: dict[int, Counter[int]] = defaultdict(Counter)
    for row in contents.table_rows:
        if row.state == SET_ASIDE:
            continue
        seated = contents.seated(row)
        if not playing.issuperset(seated) or (gauntlet and len(contestants.intersection(seated)) != 1):
            raise Damage(f"table {row.id} seats a bot that cannot play there")
        for bot_id in seated:
            games[len(seated)][bot_id] += row.rotations * len(seated)
    if sorted(games) != sorted(settings.seats):
        raise Damage("its tables are not of the league's sizes")
    for seats, by_bot in games.items():
        amounts = {by_bot[bot_id] for bot_id in contestants}
        if len(amounts) != 1 or min(amounts) < settings.games_per_bot:
            raise Damage(f"some bots lack games at tables of {seats}")

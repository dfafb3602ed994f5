"""Check that a store of format 1 is consistent, because that format has no checksums.

Every rule here holds for every store that release 1.0 writes. A plausible change to one of these values cannot be
noticed, because the store holds it only once:

- In the settings: the league's name, the roster, the grading, the limits, `allow_read`, the game's name and file, rules
  that do not affect the deal, a lower `games_per_bot`, and a higher next game id.
- Of a bot: its hash, language, origin, author and exclusion, and `staff` outside a gauntlet.
- Of a game: a fault's detail, moment and kind, and a fault of a player who came last anyway. In a plug-in game, also
  the places, the seed and the rules.
- Of a table: its date, release, protections, times and memory, and a log that is completely gone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import msgspec

from arena.common import seeds
from arena.common.errors import GameError, InputError
from arena.games.interface import Game
from arena.games.registry import find_game, is_builtin_game
from arena.league.model import GAUNTLET, ROUND_ROBIN
from arena.league.schedule.tables import max_rotations
from arena.referee.faults import FaultKind
from arena.referee.game import places_with_forfeits
from arena.results.store.checksums import GAMES, LOGS, RECORDINGS, TIMINGS, CheckedRows, convert_rows
from arena.results.store.contents import INT_LIST_DECODER, StoreContents, read_recording, seated_row_ids
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE, check_structure
from arena.results.store.errors import DamagedStoreError, decode_json, decompress
from arena.results.store.records import LeagueSettings, StoredGame
from arena.results.store.schema import TableRow, TimingRow

# These keys have defaults, so decoding alone would not notice that one of them is damaged.
_LIMITS_KEYS = {"move_ms", "startup_ms", "memory_mb"}
_GRADING_KEYS = {"base", "beat", "rank_bonus"}
_STUDENT_KEYS = {"name", "id", "team", "bot", "aliases"}

_PROTECTIONS = re.compile(r"(landlock-\d+ seccomp rlimits( namespaces)?)?")

_FAULT_KINDS = get_args(FaultKind)
_ROUNDING_TOLERANCE = 1 + 1e-6


def check_format1_store(rows: CheckedRows, contents: StoreContents) -> None:
    for part in rows.primary_parts:  # They are checked one by one, because the cached ratings may be in any state.
        check_structure(rows.database, f"integrity_check({part.name})")
    _check_league(contents)
    _check_games(rows, contents)
    _check_logs(rows, contents)


def _check_league(contents: StoreContents) -> None:
    """Check that the settings, the bots and the schedule agree with each other."""
    _check_settings(contents)
    if not contents.bots and not contents.table_rows and contents.league.next_game == 1:
        return  # The first run was stopped before it had planned anything.
    _check_bots(contents)
    _check_tables(contents)
    _check_balance(contents)


def _check_settings(contents: StoreContents) -> None:
    settings = contents.settings
    stored: dict[str, Any] = msgspec.json.decode(contents.league.settings)
    expected: list[tuple[Mapping[str, Any], set[str]]] = [(stored["limits"], _LIMITS_KEYS)]
    expected += [(student, _STUDENT_KEYS) for student in stored["roster"] or ()]
    if stored["grading"] is not None:
        expected.append((stored["grading"], _GRADING_KEYS))
    for values, keys in expected:
        if missing := keys - values.keys():
            raise DamagedStoreError(f"its settings lack `{min(missing)}`")
    if settings.format not in (ROUND_ROBIN, GAUNTLET):
        raise DamagedStoreError("its league has no known format")
    if settings.game_file is not None and settings.game_version is None:
        raise DamagedStoreError("its game's file has no version")


def _check_bots(contents: StoreContents) -> None:
    for expected_id, row in enumerate(contents.bot_rows, 1):
        bot = contents.bots[row.id]
        if row.id != expected_id:
            raise DamagedStoreError(f"bot {expected_id} is missing")
        if row.name != bot.name or row.current not in (0, 1) or (bot.excluded is None) != (bot.excluded_kind is None):
            raise DamagedStoreError(f"bot {row.id} disagrees with its details")
    latest = {row.name: row.id for row in contents.bot_rows}
    if not contents.current or any(latest[bot.name] != bot_id for bot_id, bot in contents.current.items()):
        raise DamagedStoreError("the wrong versions of its bots are marked as current")
    names = {bot.name for bot in contents.current.values()}
    if contents.settings.grading and not names.issuperset(contents.settings.grading.beat):
        raise DamagedStoreError("its grading names a bot that is not in the league")


def _check_tables(contents: StoreContents) -> None:
    free_id = 1
    for row in contents.table_rows:
        table = contents.table(row)
        seats = len(table.bots)
        if seats == 0 or len(set(table.bots)) != seats or not 1 <= row.rotations <= max_rotations(seats):
            raise DamagedStoreError(f"table {row.id} has impossible bots or rotations")
        if not _has_valid_state(row):
            raise DamagedStoreError(f"table {row.id} is in an impossible state")
        if row.id < free_id:
            raise DamagedStoreError(f"table {row.id} overlaps the one before it")
        free_id = row.id + table.games
    if not free_id <= contents.league.next_game < 2**32:
        raise DamagedStoreError("its next game's id does not follow its tables")
    if not all(_PROTECTIONS.fullmatch(" ".join(names)) for names in contents.protections()):
        raise DamagedStoreError("a table was played under unknown protections")


def _has_valid_state(row: TableRow) -> bool:
    play_columns = (row.finished, row.arena, row.protections)
    if row.state == PLANNED:
        return play_columns == (None, None, None)
    return row.state in (PLAYED, SET_ASIDE) and None not in play_columns


def _check_balance(contents: StoreContents) -> None:
    """Check that every contestant has as many games as the others at each table size. This detects a lost table."""
    settings, playing = contents.settings, contents.playing
    gauntlet = settings.format == GAUNTLET
    contestants = {bot_id for bot_id in playing if not (gauntlet and contents.bots[bot_id].staff)}
    games: dict[int, Counter[int]] = defaultdict(Counter)
    for row in contents.table_rows:
        if row.state == SET_ASIDE:
            continue
        seated = seated_row_ids(row)
        if not playing.issuperset(seated) or (gauntlet and len(contestants.intersection(seated)) != 1):
            raise DamagedStoreError(f"table {row.id} seats a bot that cannot play there")
        for bot_id in seated:
            games[len(seated)][bot_id] += row.rotations * len(seated)
    if sorted(games) != sorted(settings.seats):
        raise DamagedStoreError("its tables are not of the league's sizes")
    for seats, by_bot in games.items():
        game_counts = {by_bot[bot_id] for bot_id in contestants}
        if len(game_counts) != 1 or min(game_counts) < settings.games_per_bot:
            raise DamagedStoreError(f"some bots lack games at tables of {seats}")


class _EndEvent(msgspec.Struct):
    places: list[int]


_END_EVENT_DECODER = msgspec.json.Decoder(_EndEvent)


_EVENTS_DECODER = msgspec.json.Decoder(list[dict[str, Any]])


def _check_games(rows: CheckedRows, contents: StoreContents) -> None:
    """Check that each played table agrees with its games, its recording and its timings."""
    builtin_game = _load_builtin_game(contents.settings)
    timings = defaultdict(list)
    for timing in rows.read(TIMINGS):
        timings[timing.table_id].append(timing)
    expected_rows = {GAMES.name: 0, RECORDINGS.name: 0, TIMINGS.name: 0}
    for table in contents.table_rows:
        if table.state == PLANNED:
            continue
        games = _read_checked_games(rows, contents, table)
        # The lines stay as JSON, because decoding them all would take several times as long.
        events, choices = read_recording(rows, table.id).json_lines()
        if not len(events) == len(choices) == len(games):
            raise DamagedStoreError(f"the recording of table {table.id} is of other games")
        for game, game_events, game_choices in zip(games, events, choices, strict=True):
            _check_faults(game, game_events, game_choices)
            _check_places(game, game_events if builtin_game else None)
        decisions = sum(line.count(b",") + 1 for line in choices if line != b"[]")
        if decisions and builtin_game:
            _check_deal(builtin_game, int(contents.settings.seed), games[0], events[0])
        _check_timings(table.id, seated_row_ids(table), timings[table.id])
        # The moves made for a bot that has forfeited are recorded, but not timed.
        untimed = decisions - sum(timing.moves for timing in timings[table.id])
        if decisions and (untimed < 0 or (untimed > 0 and not any(game.faults for game in games))):
            raise DamagedStoreError(f"the moves at table {table.id} disagree with its recording")
        expected_rows[GAMES.name] += len(games)
        expected_rows[RECORDINGS.name] += 1
        expected_rows[TIMINGS.name] += len(timings[table.id])
    for name, number in expected_rows.items():
        if rows.database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] != number:
            raise DamagedStoreError(f"some of its {name} belong to no played table")


def _check_logs(rows: CheckedRows, contents: StoreContents) -> None:
    cursor = rows.database.execute("SELECT logs.*, bots FROM logs LEFT JOIN games ON games.id = game_id")
    while batch := cursor.fetchmany(256):
        logs = convert_rows(LOGS, [row[:-1] for row in batch])
        for log, row in zip(logs, batch, strict=True):
            players = row[-1]
            if players is None or log.bot_id not in decode_json(INT_LIST_DECODER, players, "a game's bots"):
                raise DamagedStoreError(f"a log of game {log.game_id} belongs to none of its players")
            decompress(log.text, f"a log of game {log.game_id}")


def _load_builtin_game(settings: LeagueSettings) -> Game | None:
    """Return the league's game if it is one of arena's own and has the same version, or else None.

    Only those games are known to give the places in their last event, and to always give the same deal for a seed.
    """
    if settings.game_file is not None or not is_builtin_game(settings.game):
        return None
    try:
        spec = find_game(settings.game, settings.rules)
    except (InputError, GameError) as error:
        raise DamagedStoreError(f"its rules are impossible: {error}") from None
    # Another version may deal differently.
    return spec.load() if spec.version == settings.effective_game_version else None


def _read_checked_games(rows: CheckedRows, contents: StoreContents, row: TableRow) -> list[StoredGame]:
    table, seated = contents.table(row), seated_row_ids(row)
    query = "SELECT * FROM games WHERE id BETWEEN ? AND ? ORDER BY id"
    game_rows = convert_rows(GAMES, rows.database.execute(query, [row.id, row.id + table.games - 1]).fetchall())
    if len(game_rows) != table.games:
        raise DamagedStoreError(f"table {row.id} has {len(game_rows)} of its {table.games} games")
    for game, lineup in zip(game_rows, table.lineups(), strict=True):
        players = [seated[seat] for seat in lineup]
        if game.table_id != row.id or decode_json(INT_LIST_DECODER, game.bots, "a game's bots") != players:
            raise DamagedStoreError(f"the players of game {game.id} do not follow from its table")
    return [*map(contents.game, game_rows)]


def _check_faults(game: StoredGame, events: bytes, choices: bytes) -> None:
    earlier_player = -1
    for fault in game.faults:
        if not (
            earlier_player < fault.player < len(game.bots)
            and fault.kind in _FAULT_KINDS
            and 0 <= fault.event <= len(decode_json(_EVENTS_DECODER, events, "a recording"))
            and 0 <= fault.decision <= len(decode_json(INT_LIST_DECODER, choices, "a recording"))
        ):
            raise DamagedStoreError(f"game {game.id} has an impossible fault")
        earlier_player = fault.player


def _check_places(game: StoredGame, events: bytes | None) -> None:
    """Check a game's places against its last event.

    If no event gives the places, they must at least be a ranking in which the players who forfeited come last.
    """
    places = game.places
    if events is not None:
        start = events.rfind(b'{"type":"end"')
        if start >= 0:
            places = decode_json(_END_EVENT_DECODER, events[start:-1], "a recording").places
    forfeiters = {fault.player: fault for fault in game.faults}
    if len(places) != len(game.bots) or game.places != places_with_forfeits(places, forfeiters):
        raise DamagedStoreError(f"the places in game {game.id} disagree with its recording or its faults")


def _check_deal(game: Game, secret: int, stored: StoredGame, events: bytes) -> None:
    seats = len(stored.bots)
    if game.min_players <= seats <= game.max_players:
        dealt = game.start(seats, seeds.game_seed(secret, stored.id)).events
        expected = _EVENTS_DECODER.decode(msgspec.json.encode(dealt))
        recorded = decode_json(_EVENTS_DECODER, events, "a recording")
        if expected == recorded[: len(dealt)]:
            return
    raise DamagedStoreError(f"its seed and rules do not give the recorded deal of game {stored.id}")


def _check_timings(table: int, seated: Sequence[int], timings: Sequence[TimingRow]) -> None:
    if sorted(timing.bot_id for timing in timings) != sorted(seated):
        raise DamagedStoreError(f"the timings of table {table} are not of its bots")
    for _, _, moves, seconds, slowest, peak_memory in timings:
        if not (0 <= slowest <= seconds <= moves * slowest * _ROUNDING_TOLERANCE < float("inf") and peak_memory >= 0):
            raise DamagedStoreError(f"table {table} has impossible timings")

"""Each played table's games, recording, timings and logs must agree with it and with each other."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from arena.common import seeds
from arena.common.errors import GameError, InputError
from arena.games.interface import Game
from arena.games.registry import find_game, is_own_game
from arena.referee.faults import FaultKind
from arena.referee.game import places_with_forfeits
from arena.results.store.checksums import GAMES, LOGS, RECORDINGS, TIMINGS, CheckedRows, typed
from arena.results.store.contents import NUMBERS, Contents, read_recording
from arena.results.store.database import PLANNED
from arena.results.store.failures import Damage, decoded, unpacked
from arena.results.store.records import Settings, StoredGame
from arena.results.store.schema import TableRow, TimingRow

_FAULT_KINDS = get_args(FaultKind)
_ROUNDING = 1 + 1e-6


class _End(msgspec.Struct):
    places: list[int]


_END = msgspec.json.Decoder(_End)
_EVENTS = msgspec.json.Decoder(list[dict[str, Any]])


def check_games(rows: CheckedRows, contents: Contents) -> None:
    own_game = _own_game(contents.settings)
    timings = defaultdict(list)
    for timing in rows.read(TIMINGS):
        timings[timing.table_id].append(timing)
    expected = {GAMES.name: 0, RECORDINGS.name: 0, TIMINGS.name: 0}
    for table in contents.table_rows:
        if table.state == PLANNED:
            continue
        games = _checked_games(rows, contents, table)
        # As JSON: to decode them all would take several times as long.
        events, choices = read_recording(rows, table.id).lines()
        if not len(events) == len(choices) == len(games):
            raise Damage(f"the recording of table {table.id} is of other games")
        for game, its_events, its_choices in zip(games, events, choices, strict=True):
            _check_faults(game, its_events, its_choices)
            _check_places(game, its_events if own_game else None)
        decisions = sum(line.count(b",") + 1 for line in choices if line != b"[]")
        if decisions and own_game:
            _check_deal(own_game, int(contents.settings.seed), games[0], events[0])
        _check_timings(table.id, contents.seated(table), timings[table.id])
        # The moves made for a bot that has forfeited are recorded, but not timed.
        untimed = decisions - sum(timing.moves for timing in timings[table.id])
        if decisions and (untimed < 0 or (untimed > 0 and not any(game.faults for game in games))):
            raise Damage(f"the moves at table {table.id} disagree with its recording")
        expected[GAMES.name] += len(games)
        expected[RECORDINGS.name] += 1
        expected[TIMINGS.name] += len(timings[table.id])
    for name, number in expected.items():
        if rows.database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] != number:
            raise Damage(f"some of its {name} belong to no played table")


def check_logs(rows: CheckedRows, contents: Contents) -> None:
    cursor = rows.database.execute("SELECT logs.*, bots FROM logs LEFT JOIN games ON games.id = game_id")
    while batch := cursor.fetchmany(256):
        for log, (*_, players) in zip(typed(LOGS, [row[:-1] for row in batch]), batch, strict=True):
            if players is None or log.bot_id not in decoded(NUMBERS, players, "a game's bots"):
                raise Damage(f"a log of game {log.game_id} belongs to none of its players")
            unpacked(log.text, f"a log of game {log.game_id}")


def _own_game(settings: Settings) -> Game | None:
    """Only of arena's own games is it known that the last event gives the places, and a seed always the same deal."""
    if settings.game_file is not None or not is_own_game(settings.game):
        return None
    try:
        spec = find_game(settings.game, settings.rules)
    except (InputError, GameError) as error:
        raise Damage(f"its rules are impossible: {error}") from None
    return spec.load() if spec.version == settings.version_of_game else None  # Another version may deal otherwise.


def _checked_games(rows: CheckedRows, contents: Contents, row: TableRow) -> list[StoredGame]:
    table, seated = contents.table(row), contents.seated(row)
    query = "SELECT * FROM games WHERE id BETWEEN ? AND ? ORDER BY id"
    found = typed(GAMES, rows.database.execute(query, [row.id, row.id + table.games - 1]).fetchall())
    if len(found) != table.games:
        raise Damage(f"table {row.id} has {len(found)} of its {table.games} games")
    for game, lineup in zip(found, table.lineups(), strict=True):
        if game.table_id != row.id or decoded(NUMBERS, game.bots, "a game's bots") != [seated[n] for n in lineup]:
            raise Damage(f"the players of game {game.id} do not follow from its table")
    return [*map(contents.game, found)]


def _check_faults(game: StoredGame, events: bytes, choices: bytes) -> None:
    earlier_player = -1
    for fault in game.faults:
        if not (
            earlier_player < fault.player < len(game.bots)
            and fault.kind in _FAULT_KINDS
            and 0 <= fault.event <= len(decoded(_EVENTS, events, "a recording"))
            and 0 <= fault.decision <= len(decoded(NUMBERS, choices, "a recording"))
        ):
            raise Damage(f"game {game.id} has an impossible fault")
        earlier_player = fault.player


def _check_places(game: StoredGame, events: bytes | None) -> None:
    """Without events that give the places, they must at least be a ranking, with the forfeiters last."""
    places = game.places
    if events is not None and (start := events.rfind(b'{"type":"end"')) >= 0:
        places = decoded(_END, events[start:-1], "a recording").places
    forfeiters = {fault.player: fault for fault in game.faults}
    if len(places) != len(game.bots) or game.places != places_with_forfeits(places, forfeiters):
        raise Damage(f"the places in game {game.id} disagree with its recording or its faults")


def _check_deal(game: Game, secret: int, stored: StoredGame, events: bytes) -> None:
    seats = len(stored.bots)
    if game.min_players <= seats <= game.max_players:
        dealt = game.start(seats, seeds.game_seed(secret, stored.id)).events
        if _EVENTS.decode(msgspec.json.encode(dealt)) == decoded(_EVENTS, events, "a recording")[: len(dealt)]:
            return
    raise Damage(f"its seed and rules do not give the recorded deal of game {stored.id}")


def _check_timings(table: int, seated: Sequence[int], timings: Sequence[TimingRow]) -> None:
    if sorted(timing.bot_id for timing in timings) != sorted(seated):
        raise Damage(f"the timings of table {table} are not of its bots")
    for _, _, moves, seconds, slowest, peak_memory in timings:
        if not (0 <= slowest <= seconds <= moves * slowest * _ROUNDING < float("inf") and peak_memory >= 0):
            raise Damage(f"table {table} has impossible timings")

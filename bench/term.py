"""Fill a live competition's store with a whole term of games, without playing them.

The teams upload in a random order. Each new version meets every other team at two short tables, and the games of the
version that it replaces are set aside. The places, luck and recordings are copies of real tables.
"""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import combinations, islice
from random import Random

from arena.league.schedule.tables import Table
from arena.referee.results import GameResult, TableResult
from arena.referee.timing import Timing
from arena.results.ratings.cache import RatingCache
from arena.results.store.database import PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader
from arena.results.store.records import PlayedTable, StoredBot
from arena.results.store.writer import StoreWriter
from arena.sandbox.output import LogPart
from arena.server.competition import Competition

STORED_GAMES = 3_000_000
COUNTED_GAMES = 130_000
TEAMS_WITH_ONE_VERSION = 10
"""These teams never upload again, so their versions have the longest lists of games and logs."""
TABLES_PER_RECORDING = 50
"""Only one in this many tables keeps its recording. With all of them, the store would be several times as large."""

_TABLES_PER_PAIR = 2
_TABLES_PER_TRANSACTION = 20_000
_SAMPLE_TABLES = 200
_LINEUPS = ((0, 1), (1, 0))


def fill_with_a_term(served: Competition) -> list[int]:
    """Add old versions and their tables to the store. Return the ids of the new tables that have a recording."""
    store = StoreReader(served.folder).snapshot()
    rng = Random(0)
    entered = store.playing()
    uploaders = _order_of_uploads(entered, rng)
    # Each upload replaces a version. A team's last upload brings the version that really plays.
    replaced = [replace(entered[team], version=f"v{number:012x}") for number, team in enumerate(uploaders)]
    _copy_uploads(served, [(old.version, entered[team].version) for old, team in zip(replaced, uploaders, strict=True)])
    with_recording = []
    with closing(StoreWriter(served.folder)) as writer:
        with writer.amend_ladder() as ladder:
            for bot in replaced:
                ladder.withdraw(bot)
        writer.set_planned_tables([])
        tables = _copied_tables(store, _pairs_of_a_term(entered, uploaders, replaced), rng)
        luck_model = store.game_spec().load().luck_model().version
        while batch := list(islice(tables, _TABLES_PER_TRANSACTION)):
            writer.add_tables(batch, luck_model)
            with_recording += [table.first_game for table, _ in batch[::TABLES_PER_RECORDING]]
        RatingCache(StoreReader(served.folder)).save(writer)
    return with_recording


def _order_of_uploads(entered: Sequence[StoredBot], rng: Random) -> list[int]:
    """Return the index of the uploading team for each upload of the term."""
    teams = [index for index, bot in enumerate(entered) if bot.submitted][TEAMS_WITH_ONE_VERSION:]
    games_per_upload = 2 * _TABLES_PER_PAIR * (len(entered) - 1)
    return rng.choices(teams, k=STORED_GAMES // games_per_upload)


def _pairs_of_a_term(
    entered: Sequence[StoredBot], uploaders: Sequence[int], replaced: Sequence[StoredBot]
) -> Iterator[tuple[str, str]]:
    """Yield the versions at each table of the term, in order."""
    queues = [[bot.version] for bot in entered]  # The last version in a team's queue is the one that plays.
    for team, bot in zip(reversed(uploaders), reversed(replaced), strict=True):
        queues[team].append(bot.version)
    for team in uploaders:
        queues[team].pop()
        opponents = [queue[-1] for other, queue in enumerate(queues) if other != team]
        for opponent in opponents * _TABLES_PER_PAIR:
            yield queues[team][-1], opponent
    # After the last upload, the ladder goes on with all the pairs.
    pairs = list(combinations([bot.version for bot in entered], 2))
    for number in range(COUNTED_GAMES // 2 - _TABLES_PER_PAIR * len(pairs)):
        yield pairs[number % len(pairs)]


def _copied_tables(store: StoreReader, pairs: Iterator[tuple[str, str]], rng: Random) -> Iterator[PlayedTable]:
    real = [table for table in [*store.tables(PLAYED), *store.tables(SET_ASIDE)] if table.games == 2][:_SAMPLE_TABLES]
    samples = [
        (list(store.games([table.first_game])), store.recording(table.first_game).first_games(2)) for table in real
    ]
    [protections] = store.protections()
    timings = [Timing(moves=200, seconds=0.01, slowest=0.001, peak_memory=10 << 20)] * 2
    empty_recording = zlib.compress(b"")
    first_game = store.next_game()
    for number, pair in enumerate(pairs):
        table = Table(first_game + 2 * number, pair, 1)
        games, recording = rng.choice(samples)
        results = [
            GameResult(game_id, lineup, game.places, [], [[LogPart(2, "a line of debugging\n")]] * 2, [], game.luck)
            for game_id, lineup, game in zip(table.game_ids, _LINEUPS, games, strict=True)
        ]
        kept_recording = empty_recording if number % TABLES_PER_RECORDING else recording
        yield PlayedTable(table, TableResult(results, kept_recording, timings, protections))


def _copy_uploads(served: Competition, copies: Sequence[tuple[str, str]]) -> None:
    """Give each old version a copy of the record of a real upload. Each pair holds those two versions."""
    database = served.database
    columns = [name for _, name, *_, is_key in database.rows("PRAGMA table_info(uploads)") if not is_key]
    values = ["?" if name == "version" else name for name in columns]
    statement = f"INSERT INTO uploads ({', '.join(columns)}) SELECT {', '.join(values)} FROM uploads WHERE version = ?"
    with database.transaction():
        for old_version, real_version in copies:
            database.execute(statement, old_version, real_version)
            # The lowest priority keeps the team's real version in play.
            database.execute("INSERT INTO holdings SELECT team, version, 0 FROM uploads WHERE version = ?", old_version)

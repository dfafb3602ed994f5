"""Write the parts of a store that let a reader find tables and games without reading all the others.

The schedule holds the tables that count or are planned. Each bot also has a list of its tables, a list of its forfeits,
and a count of its games with each opponent. All of them have checksums, as every other part does.
"""

from collections import Counter
from collections.abc import Collection, Iterable

import msgspec

from arena.results.store.checksums import FORFEITS, MEETINGS, SCHEDULE, SEATINGS, SET_ASIDE_TABLES, CheckedRows
from arena.results.store.contents import seated_row_ids
from arena.results.store.database import PLANNED
from arena.results.store.records import timestamp
from arena.results.store.schema import ForfeitRow, MeetingRow, SeatingRow, SetAsideRow, TableRow


def set_tables_aside(rows: CheckedRows, tables: Collection[int]) -> None:
    """Record that these played tables do not count, and take them out of the schedule."""
    date = timestamp()
    rows.remove_ids(SCHEDULE, tables)
    rows.insert(SET_ASIDE_TABLES, [SetAsideRow(table, date) for table in tables])


def drop_planned_tables(rows: CheckedRows) -> None:
    rows.remove(SCHEDULE, "state = ?", PLANNED)


def index_played_tables(rows: CheckedRows, tables: Iterable[TableRow], forfeits: Iterable[ForfeitRow]) -> None:
    """Add played tables and their forfeits to the lists of their bots."""
    seatings = []
    games = Counter[tuple[int, int]]()
    for table in tables:
        seated = seated_row_ids(table)
        bots = set(seated)
        for bot in bots:
            seatings.append(SeatingRow(bot, table.id, table.bots, table.rotations))
            for opponent in bots:
                games[bot, opponent] += table.rotations * len(seated)
    rows.insert(SEATINGS, seatings)
    rows.insert(FORFEITS, sorted(set(forfeits)))  # A bot with several seats may forfeit one game twice.
    listed_pairs = "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)"
    pairs = msgspec.json.encode(list(games)).decode()
    for earlier in rows.remove(MEETINGS, f"(bot_id, opponent_id) IN ({listed_pairs})", pairs):
        games[earlier.bot_id, earlier.opponent_id] += earlier.games
    rows.insert(MEETINGS, [MeetingRow(bot, opponent, count) for (bot, opponent), count in games.items()])

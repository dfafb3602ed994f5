"""List one version's faults and output, game by game."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby
from textwrap import indent
from typing import NamedTuple

from arena.referee.faults import Fault
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame

Forfeits = list[tuple[int, Fault]]
"""Each forfeit is a game's id and the fault, in the order of the games."""


class LogEntry(NamedTuple):
    game_id: int
    forfeited: bool
    text: str


def forfeits_by_version(games: Iterable[StoredGame]) -> dict[str, Forfeits]:
    forfeits = defaultdict(list)
    for game in games:
        for fault in game.faults:
            forfeits[game.versions[fault.player]].append((game.id, fault))
    return forfeits


def describe_exclusion(bot: StoredBot) -> str:
    return f"{bot.name} was left out of the league ({bot.excluded_kind}). {bot.excluded}"


def logbook(store: StoreReader, bot: StoredBot, forfeits: Forfeits) -> Iterator[LogEntry]:
    """Yield an entry for each game in which the version had a fault or printed something."""
    in_game_order: Iterable[tuple[int, Fault | str]] = merge(
        forfeits, store.logs(bot.version), key=lambda part: part[0]
    )
    for game_id, group in groupby(in_game_order, key=lambda part: part[0]):
        parts = [part for _, part in group]
        printed = "".join(part for part in parts if isinstance(part, str))
        yield log_entry(game_id, [part for part in parts if isinstance(part, Fault)], printed)


def log_entry(game_id: int, faults: Sequence[Fault], printed: str) -> LogEntry:
    parts = [f"forfeited as player {fault.player} ({fault.kind}). {fault.detail}" for fault in faults]
    if printed:
        parts.append(f"printed:\n{indent(printed, '| ', lambda _: True)}")
    body = indent("\n".join(parts), "  ")
    return LogEntry(game_id, bool(faults), f"Game {game_id}\n{body}")

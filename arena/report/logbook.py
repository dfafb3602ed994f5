"""List one version's faults and output, game by game."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    faulty = {game_id for game_id, _ in forfeits}
    faults = (
        (game_id, f"forfeited as player {fault.player} ({fault.kind}). {fault.detail}") for game_id, fault in forfeits
    )
    printed = (
        (game_id, f"printed:\n{indent(text, '| ', lambda _: True)}") for game_id, text in store.logs(bot.version)
    )
    in_game_order = merge(faults, printed, key=lambda part: part[0])
    for game_id, parts in groupby(in_game_order, key=lambda part: part[0]):
        body = indent("\n".join(text for _, text in parts), "  ")
        yield LogEntry(game_id, game_id in faulty, f"Game {game_id}\n{body}")

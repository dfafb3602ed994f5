"""One version's faults and output, by game."""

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
"""With their games' ids, in order."""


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


def why_left_out(bot: StoredBot) -> str:
    return f"{bot.name} was left out of the league ({bot.excluded_kind}). {bot.excluded}"


def logbook(store: StoreReader, bot: StoredBot, forfeits: Forfeits) -> Iterator[LogEntry]:
    """An entry for each game in which the version faulted or printed."""
    faulty = {game_id for game_id, _ in forfeits}
    faults = ((game_id, f"forfeited as player {f.player} ({f.kind}). {f.detail}") for game_id, f in forfeits)
    printed = (
        (game_id, f"printed:\n{indent(text, '| ', lambda _: True)}") for game_id, text in store.logs(bot.version)
    )
    for game_id, parts in groupby(merge(faults, printed, key=lambda part: part[0]), key=lambda part: part[0]):
        body = indent("\n".join(text for _, text in parts), "  ")
        yield LogEntry(game_id, game_id in faulty, f"Game {game_id}\n{body}")

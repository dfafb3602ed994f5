"""One bot's faults and output, by game."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from heapq import merge
from itertools import groupby
from textwrap import indent

from arena.referee.faults import Fault
from arena.store.reader import StoreReader
from arena.store.records import StoredBot, StoredGame

Forfeits = list[tuple[int, Fault]]
"""With their games' ids, in order."""


def forfeits_by_bot(games: Iterable[StoredGame]) -> dict[str, Forfeits]:
    forfeits = defaultdict(list)
    for game in games:
        for fault in game.faults:
            forfeits[game.bots[fault.player]].append((game.id, fault))
    return forfeits


def logbook(
    store: StoreReader, bot: StoredBot, forfeits: Forfeits, only_faults: bool = False, only_game: int | None = None
) -> Iterator[str]:
    """A paragraph for each game in which the bot faulted or printed."""
    if bot.excluded:
        yield f"{bot.name} was left out of the league ({bot.excluded_kind}). {bot.excluded}"
    faulty = {game_id for game_id, _ in forfeits}
    faults = ((game_id, f"forfeited as player {f.player} ({f.kind}). {f.detail}") for game_id, f in forfeits)
    printed = (
        (game_id, f"printed:\n{indent(text, '| ', lambda _: True)}")
        for game_id, text in store.logs(bot.name)
        if game_id in faulty or not only_faults
    )
    for game_id, parts in groupby(merge(faults, printed, key=lambda part: part[0]), key=lambda part: part[0]):
        if only_game in (None, game_id):
            yield f"Game {game_id}\n" + indent("\n".join(text for _, text in parts), "  ")

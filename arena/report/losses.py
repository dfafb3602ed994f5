"""Chooses each bot's lost games: at each table size, against the opponents that it does worst against."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from arena.results.ratings.outcomes import Block, Floats, Outcomes

_GAMES_A_BOT = 3
"""They are shared among the table sizes, each of which gets at least one."""


@dataclass(frozen=True)
class LostGame:
    game: int
    seats: int
    opponent: str
    forfeited: bool
    """By the bot that lost."""
    is_to_the_worst: bool
    """Of its opponents at this table size."""


def lost_games(outcomes: Outcomes) -> dict[str, list[LostGame]]:
    """By bot: the smallest table first, and there the worst opponent. Only a bot that never lost has none."""
    found: dict[str, list[LostGame]] = {name: [] for name in outcomes.names}
    for block in outcomes.blocks:
        shared, ahead = replace(outcomes, blocks=[block]).pairings()
        # With one win and one loss added, 1 in 20 is worse than 0 in 1.
        records, most = (ahead + 1) / (shared + 2), ceil(_GAMES_A_BOT / len(outcomes.blocks))
        for bot, name in enumerate(outcomes.names):
            found[name] += _lost_at(block, outcomes, bot, records[bot], most)
    return found


def _lost_at(block: Block, outcomes: Outcomes, bot: int, records: Floats, most: int) -> Iterator[LostGame]:
    played = np.unique(np.nonzero(block.bots == bot)[0])
    ids, bots, places, forfeits = (values[played] for values in (block.ids, block.bots, block.places, block.forfeits))
    own = bots == bot
    gaps = places.min(axis=1, where=own, initial=block.seats, keepdims=True) - places  # From its best seat.
    forfeited = np.asarray((forfeits | ~own).all(axis=1))
    game, seat = np.nonzero(gaps > 0)
    victors = bots[game, seat]
    # The last key comes first. A game that was played out teaches more than a forfeit.
    order = np.lexsort((-gaps[game, seat], forfeits[game].any(axis=1), forfeited[game], records[victors]))
    games_taken, opponents_taken = set[int](), set[int]()
    for row, victor in zip(game[order].tolist(), victors[order].tolist(), strict=True):
        if len(games_taken) == most or (games_taken and records[victor] >= 0.5):
            return
        if row not in games_taken and victor not in opponents_taken:
            yield LostGame(int(ids[row]), block.seats, outcomes.names[victor], bool(forfeited[row]), not games_taken)
            games_taken.add(row)
            opponents_taken.add(victor)

"""Chooses the games that a report shows, from their results alone: the highlights, and each bot's losses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from arena.results.ratings.outcomes import Block, Floats, Integers, Outcomes
from arena.results.store.records import StoredGame

_FAULT_KINDS_SHOWN = 2

_GAMES_A_BOT = 3
"""They are shared among the table sizes, each of which gets at least one."""


@dataclass(frozen=True)
class Choice:
    game: int
    reason: str
    move: int | None = None
    """Where the replay should open."""


@dataclass(frozen=True)
class _Appearances:
    """An entry for each player of each game that nobody forfeited."""

    game: Integers
    bot: Integers
    seats: Integers
    place: Integers
    own: Floats
    field: Floats
    """The bot's rating, and the mean of its opponents'."""

    def best(self, reason: str, eligible: NDArray[np.bool_], merit: Floats) -> Iterator[Choice]:
        if len(candidates := np.flatnonzero(eligible)):
            yield Choice(int(self.game[candidates[merit[candidates].argmax()]]), reason)


class Highlights:
    def __init__(
        self, outcomes: Outcomes, rating: Mapping[str, float], games: Iterable[StoredGame], names: Mapping[str, str]
    ) -> None:
        """`rating` is of the bots that have played, and `names` gives each version's name in the outcomes."""
        self._outcomes, self._rating = outcomes, rating
        self._forfeits: dict[str, dict[str, Choice]] = {}
        spoilt = []
        for game in games:
            for fault in game.faults:
                spoilt.append(game.id)
                first = Choice(game.id, f"A forfeit: {fault.kind.replace('_', ' ')}", max(1, fault.event))
                self._forfeits.setdefault(names[game.versions[fault.player]], {}).setdefault(fault.kind, first)
        ratings = np.array([rating.get(name, 0.0) for name in outcomes.names])
        columns = zip(*(_columns(block, ratings, spoilt) for block in outcomes.blocks), strict=True)
        self._seen = _Appearances(*map(np.concatenate, columns)) if outcomes.blocks else None

    def of_league(self) -> list[Choice]:
        if (seen := self._seen) is None:
            return []
        won, strength = seen.place == 1, seen.own + seen.field * (seen.seats - 1)
        found = [*seen.best("The biggest upset", won & (seen.field > seen.own), seen.field - seen.own)]
        for block in self._outcomes.blocks:
            found += seen.best(f"The strongest table of {block.seats}", won & (seen.seats == block.seats), strength)
        return _distinct(found)

    def forfeits_of(self, name: str) -> list[Choice]:
        return [*self._forfeits.get(name, {}).values()][:_FAULT_KINDS_SHOWN]

    def of_bot(self, name: str) -> list[Choice]:
        """The most telling first."""
        forfeits = self.forfeits_of(name)
        if (seen := self._seen) is None or name not in self._rating:
            return _distinct(forfeits)
        own = seen.bot == self._outcomes.names.index(name)
        won = own & (seen.place == 1)
        largest = seen.seats.max(initial=0, where=own)
        by_place_then_field = seen.field / 1000 - seen.place
        return _distinct(
            [
                *seen.best("Its best win", won, seen.field),
                *forfeits,
                *seen.best("Its most even match", own, -abs(seen.field - seen.own)),
                *seen.best(f"Its best at a table of {largest}", own & (seen.seats == largest), by_place_then_field),
            ]
        )


def _columns(
    block: Block, ratings: Floats, spoilt: list[int]
) -> tuple[Integers, Integers, Integers, Integers, Floats, Floats]:
    clean = ~np.isin(block.ids, spoilt)
    bots = block.bots[clean]
    own = ratings[bots]
    field = (own.sum(axis=1, keepdims=True) - own) / (block.seats - 1)
    games, seats = np.repeat(block.ids[clean], block.seats), np.full(bots.size, block.seats)
    return games, bots.ravel(), seats, block.places[clean].ravel(), own.ravel(), field.ravel()


def _distinct(highlights: list[Choice]) -> list[Choice]:
    by_game: dict[int, Choice] = {}
    for highlight in highlights:
        by_game.setdefault(highlight.game, highlight)
    return list(by_game.values())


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
    """Return each bot's losses at each table size, against the opponents that it does worst against.

    The smallest table comes first, and there the worst opponent. Only a bot that never lost has none.
    """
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

"""Choose the games that a report shows, from their results alone: the highlights, and each bot's losses."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from arena.results.ratings.outcomes import Block, Floats, Integers, Outcomes
from arena.results.store.records import StoredGame

_MAX_FAULT_KINDS_SHOWN = 2

_LOSSES_PER_BOT = 3
"""A bot's page shows this many losses. They are divided among the table sizes, and each size gets at least one."""


@dataclass(frozen=True)
class SelectedGame:
    """A selected game is one that the report shows, with the reason for showing it."""

    game: int
    reason: str
    move: int | None = None
    """The replay opens at this move."""


@dataclass(frozen=True)
class _Appearances:
    """These parallel arrays have an element for each player of each game that nobody forfeited."""

    game: Integers
    bot: Integers
    seats: Integers
    place: Integers
    rating: Floats
    opponent_rating: Floats
    """This is the mean rating of the bot's opponents in the game."""

    def best(self, reason: str, eligible: NDArray[np.bool_], merit: Floats) -> Iterator[SelectedGame]:
        """Yield the eligible game with the highest merit, if there is one."""
        candidates = np.flatnonzero(eligible)
        if len(candidates):
            yield SelectedGame(int(self.game[candidates[merit[candidates].argmax()]]), reason)


class Highlights:
    """Highlights are the games that are most worth watching, for the whole league and for each bot."""

    def __init__(
        self, outcomes: Outcomes, rating: Mapping[str, float], games: Iterable[StoredGame], names: Mapping[str, str]
    ) -> None:
        """Index the outcomes. `games` must include each bot's first forfeit of each kind.

        `rating` has the bots that have played, and `names` maps versions to the outcomes' names.
        """
        self._outcomes = outcomes
        self._rating = rating
        self._forfeits: dict[str, dict[str, SelectedGame]] = {}
        for game in games:
            for fault in game.faults:
                selected = SelectedGame(game.id, f"A forfeit: {fault.kind.replace('_', ' ')}", max(1, fault.event))
                first_by_kind = self._forfeits.setdefault(names[game.versions[fault.player]], {})
                first_by_kind.setdefault(fault.kind, selected)
        ratings = np.array([rating.get(name, 0.0) for name in outcomes.names])
        columns = zip(*(_appearance_columns(block, ratings) for block in outcomes.blocks), strict=True)
        self._appearances = _Appearances(*map(np.concatenate, columns)) if outcomes.blocks else None

    def of_league(self) -> list[SelectedGame]:
        """Return the biggest upset, and the strongest table of each size."""
        appearances = self._appearances
        if appearances is None:
            return []
        won = appearances.place == 1
        strength = appearances.rating + appearances.opponent_rating * (appearances.seats - 1)
        is_upset = won & (appearances.opponent_rating > appearances.rating)
        selected = list(
            appearances.best("The biggest upset", is_upset, appearances.opponent_rating - appearances.rating)
        )
        for block in self._outcomes.blocks:
            won_at_this_size = won & (appearances.seats == block.seats)
            selected += appearances.best(f"The strongest table of {block.seats}", won_at_this_size, strength)
        return _distinct(selected)

    def forfeits_of(self, name: str) -> list[SelectedGame]:
        """Return a bot's first forfeit of each kind, for the first few kinds."""
        return list(self._forfeits.get(name, {}).values())[:_MAX_FAULT_KINDS_SHOWN]

    def of_bot(self, name: str) -> list[SelectedGame]:
        """Return a bot's highlights, with the most informative first."""
        forfeits = self.forfeits_of(name)
        appearances = self._appearances
        if appearances is None or name not in self._rating:
            return _distinct(forfeits)
        is_this_bot = appearances.bot == self._outcomes.names.index(name)
        won = is_this_bot & (appearances.place == 1)
        largest_size = appearances.seats.max(initial=0, where=is_this_bot)
        at_largest_size = is_this_bot & (appearances.seats == largest_size)
        evenness = -abs(appearances.opponent_rating - appearances.rating)
        by_place_then_opponents = appearances.opponent_rating / 1000 - appearances.place
        return _distinct(
            [
                *appearances.best("Its best win", won, appearances.opponent_rating),
                *forfeits,
                *appearances.best("Its most even match", is_this_bot, evenness),
                *appearances.best(f"Its best at a table of {largest_size}", at_largest_size, by_place_then_opponents),
            ]
        )


def _appearance_columns(block: Block, ratings: Floats) -> tuple[Integers, Integers, Integers, Integers, Floats, Floats]:
    """Return the fields of `_Appearances`, in their order, for the games of one table size."""
    has_no_forfeit = ~block.forfeits.any(axis=1)
    bots = block.bots[has_no_forfeit]
    bot_ratings = ratings[bots]
    opponent_ratings = (bot_ratings.sum(axis=1, keepdims=True) - bot_ratings) / (block.seats - 1)
    games = np.repeat(block.ids[has_no_forfeit], block.seats)
    seats = np.full(bots.size, block.seats)
    places = block.places[has_no_forfeit]
    return games, bots.ravel(), seats, places.ravel(), bot_ratings.ravel(), opponent_ratings.ravel()


def _distinct(highlights: list[SelectedGame]) -> list[SelectedGame]:
    by_game: dict[int, SelectedGame] = {}
    for highlight in highlights:
        by_game.setdefault(highlight.game, highlight)
    return list(by_game.values())


@dataclass(frozen=True)
class LostGame:
    game: int
    seats: int
    opponent: str
    forfeited: bool
    """This says whether the bot lost by its own forfeit."""
    is_to_hardest_opponent: bool
    """This says whether the opponent is the one that the bot does worst against at this table size."""


def lost_games(outcomes: Outcomes) -> dict[str, list[LostGame]]:
    """Return each bot's losses at each table size, against the opponents that it does worst against.

    The smallest table size comes first. Within a size, the hardest opponent comes first. Only a bot that never lost has
    no losses.
    """
    losses: dict[str, list[LostGame]] = {name: [] for name in outcomes.names}
    for block in outcomes.blocks:
        shared, ahead = replace(outcomes, blocks=[block]).pairwise_totals()
        # One win and one loss are added to each record, so that 1 win in 20 games is worse than 0 wins in 1.
        win_rates = (ahead + 1) / (shared + 2)
        max_games = ceil(_LOSSES_PER_BOT / len(outcomes.blocks))
        for bot, name in enumerate(outcomes.names):
            losses[name] += _losses_at_table_size(block, outcomes, bot, win_rates[bot], max_games)
    return losses


def _losses_at_table_size(
    block: Block, outcomes: Outcomes, bot: int, win_rates: Floats, max_games: int
) -> Iterator[LostGame]:
    played = np.unique(np.nonzero(block.bots == bot)[0])
    ids, bots, places, forfeits = (values[played] for values in (block.ids, block.bots, block.places, block.forfeits))
    is_this_bot = bots == bot
    # A bot that has several seats in a game is judged by its best one.
    gaps = places.min(axis=1, where=is_this_bot, initial=block.seats, keepdims=True) - places
    forfeited = np.asarray((forfeits | ~is_this_bot).all(axis=1))
    game, seat = np.nonzero(gaps > 0)
    winners = bots[game, seat]
    # `lexsort` sorts by its last key first. A game that was played to its end teaches more than a forfeit.
    order = np.lexsort((-gaps[game, seat], forfeits[game].any(axis=1), forfeited[game], win_rates[winners]))
    games_taken, opponents_taken = set[int](), set[int]()
    for row, winner in zip(game[order].tolist(), winners[order].tolist(), strict=True):
        if len(games_taken) == max_games or (games_taken and win_rates[winner] >= 0.5):
            return
        if row not in games_taken and winner not in opponents_taken:
            yield LostGame(int(ids[row]), block.seats, outcomes.names[winner], bool(forfeited[row]), not games_taken)
            games_taken.add(row)
            opponents_taken.add(winner)

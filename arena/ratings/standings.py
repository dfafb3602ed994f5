"""The rows of the standings. Their keys are public: see docs/results.md."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from arena.errors import InputError
from arena.ratings.history import Snapshot
from arena.ratings.ledger import Ledger
from arena.ratings.outcomes import Floats, Outcomes
from arena.ratings.separation import separate
from arena.store.reader import StoreReader
from arena.store.records import MoveTimes, StoredBot

Row = dict[str, Any]

_BLANK: Row = {
    "rank": None, "bot": None, "rating": None, "mu": None, "sigma": None, "rank_range": None, "clear_of_next": None,
    "more_games": None, "games": 0, "wins": 0, "win_rate": None, "mean_place": None, "faults": 0,
    "faults_by_kind": None, "excluded": None,
}  # fmt: skip


class Standings:
    """One reading of a store, at one table size or at all of them.

    `aliases`, by version, stand in for the bots' names, and then also decide the order of bots that tie.
    """

    def __init__(self, store: StoreReader, seats: int | None = None, aliases: Mapping[str, str] | None = None) -> None:
        store = store.snapshot()
        self._store, self._seats = store, seats
        if seats is not None and seats not in store.settings.seats:
            sizes = ", ".join(map(str, store.settings.seats)) or "none"
            raise InputError(f"This league has no tables of {seats!r}. Its table sizes are: {sizes}.")
        named = {aliases[bot.version] if aliases else bot.name: bot for bot in store.bots()}
        self._bots = dict(sorted(named.items()))
        self._names = {bot.version: name for name, bot in self._bots.items() if not bot.excluded}
        self._ledger = Ledger(store)
        self.outcomes = self._ledger.outcomes(self._names, seats)

    @cached_property
    def history(self) -> list[Snapshot]:
        return self._ledger.ratings(self._names, self._seats).history

    def rows(self, times: bool = False) -> list[Row]:
        """Best first, then the excluded bots. Times are apart, because they alone differ from run to run."""
        rows = self._ranked_rows() + [_excluded_row(name, bot) for name, bot in self._bots.items() if bot.excluded]
        measured = self._store.move_times(self._seats) if times else {}
        for row in rows:
            bot = self._bots[row["bot"]]
            if times:
                row.update(_times(measured.get(bot.version)))
            row.update(version=bot.version, author=bot.author.name if bot.author else None)
        return rows

    def head_to_head(self) -> list[Row]:
        """A row for each bot and each opponent that it met, both best first."""
        shared, ahead = self.outcomes.pairings()
        names = self.outcomes.names
        return [
            {
                "bot": names[a],
                "opponent": names[b],
                "games": int(shared[a, b]),
                "score": _ratio(ahead[a, b], shared[a, b]),
            }
            for a in self._order
            for b in self._order
            if shared[a, b]
        ]

    def ranked_names(self) -> list[str]:
        """Best first."""
        return [self.outcomes.names[bot] for bot in self._order]

    @cached_property
    def _order(self) -> list[int]:
        final = self.history[-1]
        return sorted(range(len(final.mu)), key=lambda bot: -final.rating(bot))

    def _ranked_rows(self) -> list[Row]:
        outcomes, final, order = self.outcomes, self.history[-1], self._order
        rated, wins, places = _totals(outcomes)
        separation = separate(outcomes)
        rows = []
        for rank, bot in enumerate(order, 1):
            name = outcomes.names[bot]
            games = int(rated[bot]) + outcomes.unrated[name]
            best, worst = separation.rank_range(bot)
            row = _BLANK | _faults(outcomes.faults.get(name, {}))
            row.update(rank=rank, bot=name, mu=final.mu[bot], sigma=final.sigma[bot], games=games, wins=int(wins[bot]))
            row.update(rating=round(final.rating(bot), 4), rank_range=[min(best, rank), max(worst, rank)])
            row.update(win_rate=_ratio(wins[bot], games), mean_place=_ratio(places[bot], rated[bot]))
            if rank < len(order):
                row["clear_of_next"] = separation.apart(bot, order[rank])
                if not row["clear_of_next"]:
                    row["more_games"] = separation.more_games(bot, order[rank], int(min(rated[[bot, order[rank]]])))
            rows.append(row)
        return rows


def _totals(outcomes: Outcomes) -> tuple[Floats, Floats, Floats]:
    """By bot: its rated games, those that it won, and the sum of its places. Several seats count as their mean."""
    size = len(outcomes.names)
    games, wins, places = np.zeros((3, size))
    for block in outcomes.blocks:
        bots, shares = block.bots.ravel(), block.shares.ravel()
        games += np.bincount(bots, shares, size)
        places += np.bincount(bots, shares * block.places.ravel(), size)
        game_and_bot = np.arange(len(block.ids))[:, None] * size + block.bots
        wins += np.bincount(np.unique(game_and_bot[block.places == 1]) % size, minlength=size)
    return games.round(), wins, places


def _excluded_row(name: str, bot: StoredBot) -> Row:
    faults = {} if bot.may_be_blameless else {str(bot.excluded_kind): 1}
    return _BLANK | _faults(faults) | {"bot": name, "excluded": f"{bot.excluded_kind}: {bot.excluded}"}


def _faults(kinds: Mapping[str, int]) -> Row:
    return {"faults": sum(kinds.values()), "faults_by_kind": dict(sorted(kinds.items()))}


def _times(times: MoveTimes | None) -> Row:
    if times is None or not times.moves:
        return {"mean_move_ms": None, "slowest_move_ms": None, "peak_memory_mb": None}
    return {
        "mean_move_ms": _ratio(1000 * times.seconds, times.moves),
        "slowest_move_ms": round(1000 * times.slowest, 3),
        "peak_memory_mb": round(times.peak_memory / 2**20, 1) or None,
    }


def _ratio(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None

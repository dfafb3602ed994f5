"""The rows of the standings. Their keys are public: see docs/reference/results.md."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.common.text import count
from arena.league.model import BY_SCORE, BY_TRUESKILL, GAUNTLET, LADDER
from arena.results.ratings.even_scores import even_score
from arena.results.ratings.history import Snapshot
from arena.results.ratings.ledger import Ledger
from arena.results.ratings.outcomes import Floats, Outcomes
from arena.results.ratings.scores import Scores, score
from arena.results.ratings.settling import Settlement, games_between
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import MoveTimes, StoredBot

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

    def __init__(
        self,
        store: StoreReader,
        seats: int | None = None,
        aliases: Mapping[str, str] | None = None,
        by: str | None = None,
    ) -> None:
        store = store.snapshot()
        self._store, self._seats = store, seats
        if by not in (None, BY_TRUESKILL, BY_SCORE):
            raise InputError(f"Standings cannot be ordered by {by!r}. Give '{BY_TRUESKILL}' or '{BY_SCORE}'.")
        self.by = by or store.settings.rank_by
        if seats is not None and seats not in store.settings.seats:
            sizes = ", ".join(map(str, store.settings.seats)) or "none"
            raise InputError(f"This league has no tables of {seats!r}. Its table sizes are: {sizes}.")
        named = {aliases[bot.version] if aliases else bot.name: bot for bot in store.bots()}
        self._bots = dict(sorted(named.items()))
        self._names = {bot.version: name for name, bot in self._bots.items() if not bot.excluded}
        self.versions = list(self._names)
        """Of the bots in `outcomes`."""
        self._ledger = Ledger(store)
        self.outcomes = self._ledger.outcomes(self._names, seats)

    @cached_property
    def history(self) -> list[Snapshot]:
        return self._ledger.ratings(self._names, self._seats).history

    @property
    def is_ladder(self) -> bool:
        return self._store.settings.format == LADDER

    @property
    def scored_outcomes(self) -> Outcomes:
        """Their measured luck is 0 if the league leaves luck in the scores."""
        return self.outcomes.with_luck_left_in() if self._store.settings.luck_left_in else self.outcomes

    @cached_property
    def scores(self) -> Scores:
        if self.is_ladder:
            return even_score(self.scored_outcomes)
        return score(self.scored_outcomes, gauntlet=self._store.settings.format == GAUNTLET)

    @cached_property
    def settlement(self) -> Settlement | None:
        """Only a ladder that can fill a table has one, and only over all its table sizes."""
        settings = self._store.settings
        if settings.margin is None or not settings.seats or self._seats or len(self.versions) < 2:
            return None
        met = games_between(self.versions, settings.seats, self._store.tables(PLAYED))
        return Settlement(self.scores, met, settings.margin, settings.games_per_bot)

    def luck_note(self) -> str | None:
        """Why the scores are raw results, in whole or in part."""
        if reason := self._store.settings.luck_left_in:
            return f"The scores are raw, with luck left in: {reason}."
        return self.note_on_missing_luck()

    def note_on_missing_luck(self) -> str | None:
        """For results that are older than the measuring of luck."""
        if self._store.settings.luck_left_in or not (waiting := self.outcomes.games_without_luck):
            return None
        what = "The scores are" if waiting == self.outcomes.games else f"{count(waiting, 'game')} still count"
        return f"{what} raw, with luck left in. The next `arena run` measures it, if the game can."

    def disagreements(self) -> list[tuple[str, str]]:
        """Pairs of a bot with a clearly higher score, and one that TrueSkill rates above it."""
        if self.is_ladder and self.by == BY_SCORE:
            return []  # TrueSkill is expected to differ there: it depends on who met whom.
        final, names, separation = self.history[-1], self.outcomes.names, self.scores.separation
        return [
            (names[better], names[bot])
            for bot in self._order
            for better in separation.clearly_ahead_of(bot).tolist()
            if final.rating(better) < final.rating(bot)
        ]

    def rows(self, times: bool = False) -> list[Row]:
        """Best first, then the excluded bots. Times are apart, because they alone differ from run to run."""
        rows = self._ranked_rows() + [_excluded_row(name, bot) for name, bot in self._bots.items() if bot.excluded]
        measured = self._store.move_times(self._seats) if times else {}
        for row in rows:
            bot = self._bots[row["bot"]]
            if times:
                row.update(_times(measured.get(bot.version)))
            row.update(version=bot.version, author=bot.author.name if bot.author else None)
            row.update(self._score_of(row["bot"]))
            if self.is_ladder:
                row["settled"] = row.pop("settled", None)  # Last, in every row.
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
        by_rating = sorted(range(len(final.mu)), key=lambda bot: -final.rating(bot))
        if self.by == BY_TRUESKILL:
            return by_rating
        values = np.nan_to_num(self.scores.values, nan=-1)
        return sorted(by_rating, key=lambda bot: -values[bot])

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: bot for bot, name in enumerate(self.outcomes.names)}

    def _score_of(self, name: str) -> Row:
        bot = self._numbers.get(name)
        if bot is None or np.isnan(value := self.scores.values[bot]):
            return {"score": None, "score_interval": None}
        return {"score": round(float(value), 4), "score_interval": [round(end, 4) for end in self.scores.interval(bot)]}

    def _ranked_rows(self) -> list[Row]:
        outcomes, final, order = self.outcomes, self.history[-1], self._order
        rated, wins, places = _totals(outcomes)
        separation = self.scores.separation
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
                if self.settlement:
                    row["settled"] = self.settlement.of(bot, order[rank])
                if not (row["clear_of_next"] or row.get("settled")):
                    row["more_games"] = separation.more_games(bot, order[rank], int(min(rated[[bot, order[rank]]])))
                    if self.settlement:
                        row["more_games"] = self.settlement.at_most(row["more_games"], bot, order[rank])
            rows.append(row)
        return rows


def margin_of(row: Row) -> float:
    """The longer side of a score's interval, which stops at 0 and at 1."""
    return float(max(abs(end - row["score"]) for end in row["score_interval"]))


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

"""Build the rows of the standings.

The keys of the rows are public. See docs/reference/results.md.
"""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.common.text import format_count
from arena.league.model import BY_SCORE, BY_TRUESKILL, GAUNTLET, LADDER
from arena.results.ratings.cache import RatingCache
from arena.results.ratings.even_scores import EvenScores, compute_even_scores
from arena.results.ratings.history import RatingSnapshot
from arena.results.ratings.outcomes import Floats, Outcomes
from arena.results.ratings.repeats import OPENINGS_ADVICE, AnyScores, Group, RepeatFinder, group_of, widen_for_repeats
from arena.results.ratings.scores import Scores, compute_scores
from arena.results.ratings.settlement import Settlement, count_shared_games
from arena.results.store.database import PLAYED
from arena.results.store.reader import StoreReader
from arena.results.store.records import MoveTimes, StoredBot

Row = dict[str, Any]

_BLANK_ROW: Row = {
    "rank": None, "bot": None, "rating": None, "mu": None, "sigma": None, "rank_range": None, "clear_of_next": None,
    "more_games": None, "games": 0, "wins": 0, "win_rate": None, "mean_place": None, "faults": 0,
    "faults_by_kind": None, "excluded": None,
}  # fmt: skip


class Standings:
    """Standings rank the bots of a store at one moment, at one table size or at all of them.

    `aliases` maps each version to a name to show in place of its own. The aliases then also order the bots that tie.
    A caller that ranks the same store again and again can pass its own `repeats`, which then reads only the new games.
    """

    def __init__(
        self,
        store: StoreReader,
        seats: int | None = None,
        aliases: Mapping[str, str] | None = None,
        by: str | None = None,
        repeats: RepeatFinder | None = None,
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
        """These are the versions of the bots in `outcomes`, in the same order."""
        self.repeat_finder = (repeats or RepeatFinder()).add_stored_games(store)
        self.repeating_groups = self.repeat_finder.repeating_groups(self.versions, seats)
        self._rating_cache = RatingCache(store)
        self.outcomes = self._rating_cache.outcomes(self._names, seats)

    @cached_property
    def history(self) -> list[RatingSnapshot]:
        return self._rating_cache.ratings(self._names, self._seats).history

    def first_forfeits(self) -> list[int]:
        """Return the id of the first game in which each bot had each kind of fault, at any table size."""
        return self._rating_cache.tally.first_forfeits()

    @property
    def is_ladder(self) -> bool:
        return self._store.settings.format == LADDER

    @property
    def scored_outcomes(self) -> Outcomes:
        """Return the outcomes to compute scores from. Their luck is 0 if the league leaves luck in."""
        return self._rating_cache.as_rated(self.outcomes)

    @property
    def outcomes_without_repeats(self) -> Outcomes:
        """Return the outcomes without the games that were only repeated, for a test of significance."""
        groups = {tuple(sorted(map(self.versions.index, group))) for group in self.repeating_groups}
        return self.outcomes.without_groups(groups) if groups else self.outcomes

    @cached_property
    def scores(self) -> Scores:
        if self.is_ladder:
            return self._even_scores
        return self._widened(compute_scores(self.scored_outcomes, gauntlet=self._store.settings.format == GAUNTLET))

    @cached_property
    def _even_scores(self) -> EvenScores:
        return self._widened(compute_even_scores(self.scored_outcomes))

    def _widened(self, scores: AnyScores) -> AnyScores:
        """Return the scores with margins that claim nothing from games that were only repeated."""
        if not self.repeating_groups:
            return scores
        sizes = [self._seats] if self._seats else self._store.settings.seats
        shared, repeated = self._shared_games(sizes), self._shared_games(sizes, set(self.repeating_groups))
        by_pair = np.concatenate([repeated[size] / shared[size].clip(1) for size in sizes], axis=1)
        opponents_met = np.concatenate([shared[size] > 0 for size in sizes], axis=1)
        is_opponent = np.tile(~np.eye(len(self.versions), dtype=bool), len(sizes)) & opponents_met
        return widen_for_repeats(scores, (by_pair * is_opponent).sum(axis=1) / is_opponent.sum(axis=1).clip(1))

    def _shared_games(self, sizes: Sequence[int], groups: Container[Group] | None = None) -> dict[int, Floats]:
        """Return how many games each pair has shared at each size, in all groups or only in the given ones."""
        tables = (table for table in self._store.tables(PLAYED) if groups is None or group_of(table.bots) in groups)
        return count_shared_games(self.versions, sizes, tables)

    @cached_property
    def settlement(self) -> Settlement | None:
        """Return which pairs are settled, or None.

        Only a ladder that can fill a table has a settlement, and only in the standings for all its table sizes.
        """
        settings = self._store.settings
        if settings.margin is None or not settings.seats or self._seats or len(self.versions) < 2:
            return None
        shared_games = self._shared_games(settings.seats)
        if finished_groups := set(filter(self.repeat_finder.needs_no_more_games, self.repeating_groups)):
            # A pair that only repeats its games counts as if it had played all that the cap allows.
            for size, repeated in self._shared_games(settings.seats, finished_groups).items():
                is_finished = (repeated > 0) & (repeated == shared_games[size])
                np.fill_diagonal(is_finished, False)
                shared_games[size][is_finished] = settings.games_per_bot * (size - 1)
        return Settlement(self._even_scores, shared_games, settings.margin, settings.games_per_bot)

    def repeats_note(self) -> str | None:
        """Return a note if some bots only repeated their games, or None. It names no bot, so it may be published."""
        if not self.repeating_groups:
            return None
        bots = len(set().union(*self.repeating_groups))
        return (
            f"This game has no chance, and {bots:,} bots only repeated the same games against each other. Those games "
            f"cannot show which is stronger, so they do not narrow the intervals. {OPENINGS_ADVICE}"
        )

    def luck_note(self) -> str | None:
        """Return a note that says why some or all of the results have luck left in, or None."""
        if self._store.settings.only_bots_vary:
            return self.repeats_note() or "This game has no chance, so there is no luck to take out."
        if reason := self._store.settings.luck_left_in:
            return f"Luck is left in the results: {reason}."
        return self.note_on_missing_luck()

    def note_on_missing_luck(self) -> str | None:
        """Return a note if some games were stored before arena measured luck, or None."""
        if self._store.settings.luck_left_in:
            return None
        unmeasured = self.outcomes.games_without_luck
        if not unmeasured:
            return None
        subject = f"{format_count(unmeasured, 'game')} still count"
        if unmeasured == self.outcomes.games:
            subject = "The results are"
        return f"{subject} shown with luck left in. The next `arena run` measures it, if the game can."

    def disagreements(self) -> list[tuple[str, str]]:
        """Return the pairs of names in which the first bot has a clearly higher score, but is ranked lower."""
        if self.by == BY_SCORE:
            return []
        final = self.history[-1]
        names = self.outcomes.names
        separation = self.scores.separation
        pairs = []
        for bot in self._order:
            for better in separation.clearly_ahead_of(bot).tolist():
                if final.rating(better) < final.rating(bot):
                    pairs.append((names[better], names[bot]))
        return pairs

    def rows(self, times: bool = False) -> list[Row]:
        """Return a row for each bot, with the best first and the excluded bots last.

        Times are added only on request, because they are the only values that differ from run to run.
        """
        rows = self._ranked_rows() + [_excluded_row(name, bot) for name, bot in self._bots.items() if bot.excluded]
        move_times = self._store.move_times(self._seats) if times else {}
        for row in rows:
            bot = self._bots[row["bot"]]
            if times:
                row.update(_time_columns(move_times.get(bot.version)))
            row.update(version=bot.version, author=bot.author.name if bot.author else None)
            row.update(self._score_columns(row["bot"]))
            if self.is_ladder:
                row["settled"] = row.pop("settled", None)  # Every row has this key, and has it last.
        return rows

    def head_to_head(self) -> list[Row]:
        """Return a row for each bot and each opponent that it met. Both are in the order of the standings."""
        shared, ahead = self.outcomes.pairwise_totals()
        names = self.outcomes.names
        rows = []
        for bot in self._order:
            for opponent in self._order:
                if games := shared[bot, opponent]:
                    share = _ratio(ahead[bot, opponent], games)
                    rows.append({"bot": names[bot], "opponent": names[opponent], "games": int(games), "score": share})
        return rows

    def ranked_names(self) -> list[str]:
        """Return the names of the bots that are not excluded, with the best first."""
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
    def _index_by_name(self) -> dict[str, int]:
        return {name: bot for bot, name in enumerate(self.outcomes.names)}

    def _score_columns(self, name: str) -> Row:
        bot = self._index_by_name.get(name)
        if bot is None or np.isnan(self.scores.values[bot]):
            return {"score": None, "score_interval": None}
        interval = [round(end, 4) for end in self.scores.interval(bot)]
        return {"score": round(float(self.scores.values[bot]), 4), "score_interval": interval}

    def _has_repeats(self, *bots: int) -> bool:
        return any(self.versions[bot] in group for group in self.repeating_groups for bot in bots)

    def _ranked_rows(self) -> list[Row]:
        outcomes = self.outcomes
        final = self.history[-1]
        order = self._order
        rated, wins, places = _totals_by_bot(outcomes)
        separation = self.scores.separation
        rows = []
        for rank, bot in enumerate(order, 1):
            name = outcomes.names[bot]
            games = int(rated[bot]) + outcomes.unrated[name]
            best, worst = separation.rank_range(bot)
            row = _BLANK_ROW | _fault_columns(outcomes.faults.get(name, {}))
            row.update(rank=rank, bot=name, mu=final.mu[bot], sigma=final.sigma[bot], games=games, wins=int(wins[bot]))
            row.update(rating=round(final.rating(bot), 4), rank_range=[min(best, rank), max(worst, rank)])
            row.update(win_rate=_ratio(wins[bot], games), mean_place=_ratio(places[bot], rated[bot]))
            if rank < len(order):
                next_bot = order[rank]
                row["clear_of_next"] = separation.is_clearly_above(bot, next_bot)
                if self.settlement:
                    row["settled"] = self.settlement.status_of(bot, next_bot)
                if not (row["clear_of_next"] or row.get("settled") or self._has_repeats(bot, next_bot)):
                    row["more_games"] = separation.extra_games_needed(bot, next_bot, int(min(rated[[bot, next_bot]])))
                    if self.settlement:
                        row["more_games"] = self.settlement.limit_to_cap(row["more_games"], bot, next_bot)
            rows.append(row)
        return rows


def format_margin(row: Row) -> str:
    """Return a score's margin of error in percentage points, or "?" if the score could be anything."""
    return "?" if row["score_interval"] == [0, 1] else f"{100 * margin_of_error(row):.1f}"


def margin_of_error(row: Row) -> float:
    """Return the longer side of a row's score interval. The sides can differ, because the interval stops at 0 and 1."""
    return float(max(abs(end - row["score"]) for end in row["score_interval"]))


def _totals_by_bot(outcomes: Outcomes) -> tuple[Floats, Floats, Floats]:
    """Return three arrays, indexed by bot: its rated games, its wins, and the sum of its places.

    A bot with several seats in a game gets the mean of their places.
    """
    bot_count = len(outcomes.names)
    games, wins, places = np.zeros((3, bot_count))
    for block in outcomes.blocks:
        bots, weights = block.bots.ravel(), block.seat_weights.ravel()
        games += np.bincount(bots, weights, bot_count)
        places += np.bincount(bots, weights * block.places.ravel(), bot_count)
        game_and_bot = np.arange(len(block.ids))[:, None] * bot_count + block.bots
        wins += np.bincount(np.unique(game_and_bot[block.places == 1]) % bot_count, minlength=bot_count)
    return games.round(), wins, places


def _excluded_row(name: str, bot: StoredBot) -> Row:
    faults = {} if bot.may_be_blameless else {str(bot.excluded_kind): 1}
    return _BLANK_ROW | _fault_columns(faults) | {"bot": name, "excluded": f"{bot.excluded_kind}: {bot.excluded}"}


def _fault_columns(kinds: Mapping[str, int]) -> Row:
    return {"faults": sum(kinds.values()), "faults_by_kind": dict(sorted(kinds.items()))}


def _time_columns(times: MoveTimes | None) -> Row:
    if times is None or not times.moves:
        return {"mean_move_ms": None, "slowest_move_ms": None, "peak_memory_mb": None}
    return {
        "mean_move_ms": _ratio(1000 * times.seconds, times.moves),
        "slowest_move_ms": round(1000 * times.slowest, 3),
        "peak_memory_mb": round(times.peak_memory / 2**20, 1) or None,
    }


def _ratio(part: float, whole: float) -> float | None:
    return round(float(part / whole), 4) if whole else None

"""The figures of a league at one table size, or at all of them."""

from dataclasses import dataclass

import numpy as np

from arena.ratings.outcomes import Outcomes
from arena.ratings.standings import Row, Standings
from arena.report.chart import Chart, settling_chart
from arena.store.reader import StoreReader


@dataclass(frozen=True)
class Meeting:
    games: int
    score: float
    """The share of them in which the bot finished ahead of the opponent."""


@dataclass(frozen=True)
class SeatResult:
    games: int
    win_rate: float
    mean_place: float


@dataclass(frozen=True)
class Leaderboard:
    seats: int | None
    rows: dict[str, Row]
    """The bots that have played, best first."""
    waiting: list[str]
    meetings: dict[str, dict[str, Meeting]]
    """By bot, then opponent."""
    chart: Chart | None
    outcomes: Outcomes

    @property
    def page(self) -> str:
        return f"seats-{self.seats}.html" if self.seats else "index.html"

    @property
    def ranks(self) -> int:
        return len(self.outcomes.names)

    @property
    def games(self) -> int:
        return sum(len(block.ids) for block in self.outcomes.blocks)

    def by_seat(self, name: str) -> dict[int, list[SeatResult | None]]:
        """For each table size, a bot's rated games in each seat."""
        bot = self.outcomes.names.index(name)
        return {
            block.seats: [
                SeatResult(len(places), float(np.mean(places == 1)), float(places.mean())) if len(places) else None
                for places in (block.places[block.bots[:, seat] == bot, seat] for seat in range(block.seats))
            ]
            for block in self.outcomes.blocks
            if (block.bots == bot).any()
        }


def read_leaderboard(store: StoreReader, seats: int | None = None) -> Leaderboard:
    standings = Standings(store, seats)
    ranked = [row for row in standings.rows(times=True) if not row["excluded"]]
    rows = {row["bot"]: row for row in ranked if row["games"]}
    meetings: dict[str, dict[str, Meeting]] = {name: {} for name in rows}
    for pair in standings.head_to_head():
        meetings[pair["bot"]][pair["opponent"]] = Meeting(pair["games"], pair["score"])
    waiting = [row["bot"] for row in ranked if not row["games"]]
    chart = settling_chart(standings.history, standings.outcomes.names, list(rows))
    return Leaderboard(seats, rows, waiting, meetings, chart, standings.outcomes)

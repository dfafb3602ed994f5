"""Copy what may be published of the standings, field by field."""

from collections.abc import Callable, Sequence

import numpy as np

from arena.league.model import BY_SCORE, COMPARISON, GAUNTLET, LADDER
from arena.report.site.chart import settling_chart
from arena.report.site.leaderboard import Cell, Leaderboard, SeatResult, Verdict
from arena.report.site.version_chart import progress_chart
from arena.results.ratings.bands import MAX_BOTS_IN_GRID, Band, rank_bands, scores_against_bands
from arena.results.ratings.head_to_head import CellTests, HeadToHeadTest
from arena.results.ratings.outcomes import Block, Outcomes
from arena.results.ratings.standings import Row, Standings, format_margin, margin_of_error
from arena.results.store.records import LeagueSettings

_PUBLIC_LEADERBOARD_KEYS = (
    "rank", "bot", "rating", "rank_range", "games", "win_rate", "mean_place", "faults", "faults_by_kind",
    "mean_move_ms", "slowest_move_ms", "peak_memory_mb", "score", "score_interval", "more_games",
)  # fmt: skip
_PUBLIC_STANDINGS_KEYS = (
    "rank", "bot", "rating", "mu", "sigma", "rank_range", "clear_of_next", "more_games", "games", "wins", "win_rate",
    "mean_place", "faults", "faults_by_kind", "score", "score_interval", "settled",
)  # fmt: skip


def publish_standings(standings: Standings) -> list[Row]:
    return [
        {key: row.get(key) for key in _PUBLIC_STANDINGS_KEYS}
        | {"excluded": row["excluded"] and row["excluded"].partition(":")[0]}
        for row in standings.rows()
    ]


def publish_leaderboard(
    standings: Standings, settings: LeagueSettings, seats: int | None, submitted: Sequence[str]
) -> Leaderboard:
    """Return the leaderboard for one table size, or for all sizes if `seats` is None.

    `submitted` has the names of a ladder's submitted versions, oldest first.
    """
    ranked = [row for row in standings.rows(times=True) if not row["excluded"]]
    rows = {row["bot"]: _public_row(row) for row in ranked if row["games"]}
    heat_maps = 1 + len(settings.seats) if len(settings.seats) > 1 else 1
    stops_early = settings.format in (COMPARISON, LADDER)
    test = HeadToHeadTest(standings.outcomes_without_repeats, heat_maps, stops_early)
    banded = len(rows) > MAX_BOTS_IN_GRID and settings.format != GAUNTLET
    bands = rank_bands(standings.ranked_names()) if banded else []
    by_score = standings.by == BY_SCORE
    return Leaderboard(
        seats=seats,
        rows=rows,
        waiting=[row["bot"] for row in ranked if not row["games"]],
        games=standings.outcomes.games,
        verdicts=_verdicts(standings, list(rows)),
        meetings=_meetings(standings, list(rows), test),
        chart=None if by_score else settling_chart(standings.history, standings.outcomes.names, list(rows)),
        bands=bands,
        against_bands=_against_bands(bands, standings.outcomes, test) if bands else {},
        by_score=by_score,
        luck_note=standings.luck_note(),
        disagreements=standings.disagreements(),
        progress=progress_chart(rows, submitted),
        open_pairs=standings.settlement.open_pairs if standings.settlement else None,
    )


def results_by_seat(outcomes: Outcomes, name: str) -> dict[int, list[SeatResult | None]]:
    """Return a bot's rated results in each seat, by table size. A seat that the bot never had is None."""
    bot = outcomes.names.index(name)
    results = {}
    for block in outcomes.blocks:
        if (block.bots == bot).any():
            results[block.seats] = [_seat_result(block, bot, seat) for seat in range(block.seats)]
    return results


def _seat_result(block: Block, bot: int, seat: int) -> SeatResult | None:
    places = block.places[block.bots[:, seat] == bot, seat]
    if not len(places):
        return None
    return SeatResult(len(places), float(np.mean(places == 1)), float(places.mean()))


def _public_row(row: Row) -> Row:
    return {key: row[key] for key in _PUBLIC_LEADERBOARD_KEYS} | {
        "margin": row["score_interval"] and margin_of_error(row),
        "margin_text": row["score_interval"] and format_margin(row),
    }


def _verdicts(standings: Standings, names: Sequence[str]) -> dict[str, str]:
    """Return a string for each bot, with one `Verdict` letter for each of `names`.

    The verdicts come from the same data as the standings' `clear_of_next` and `settled`, so they agree with those.
    """
    separation = standings.scores.separation
    settlement = standings.settlement
    gaps, clear = separation.gaps, separation.significant
    cases = {
        Verdict.NONE: np.isnan(gaps) | np.eye(len(gaps), dtype=bool),
        Verdict.AHEAD: clear & (gaps < 0),
        Verdict.BEHIND: clear,
        Verdict.EQUAL: settlement.equal if settlement else np.zeros_like(clear),
    }
    letters = np.select(list(cases.values()), [verdict.value for verdict in cases], Verdict.CLOSE.value)
    bots = [standings.outcomes.names.index(name) for name in names]
    return {name: "".join(letters[bot, bots].tolist()) for name, bot in zip(names, bots, strict=True)}


def _meetings(standings: Standings, names: Sequence[str], test: HeadToHeadTest) -> dict[str, dict[str, Cell]]:
    make_cell = _cell_maker(test.test_pairs())
    index_of = {name: bot for bot, name in enumerate(standings.outcomes.names)}
    meetings: dict[str, dict[str, Cell]] = {name: {} for name in names}
    for pair in standings.head_to_head():
        bot, opponent = pair["bot"], pair["opponent"]
        meetings[bot][opponent] = make_cell(index_of[bot], index_of[opponent], pair["games"], pair["score"])
    return meetings


def _against_bands(bands: Sequence[Band], outcomes: Outcomes, test: HeadToHeadTest) -> dict[str, list[Cell | None]]:
    meetings = scores_against_bands(bands, outcomes)
    make_cell = _cell_maker(test.test_bands(bands))
    return {
        name: [
            make_cell(bot, band, meeting.games, meeting.score) if meeting else None
            for band, meeting in enumerate(meetings[name])
        ]
        for bot, name in enumerate(test.outcomes.names)
    }


def _cell_maker(tests: CellTests) -> Callable[[int, int, int, float], Cell]:
    """Return a function that makes a cell from its row, its column, its number of games and its score."""
    clear, margins, tables_differ = (
        tests.significant.tolist(),
        tests.luck_margins.tolist(),
        tests.tables_differ.tolist(),
    )

    def make_cell(row: int, column: int, games: int, score: float) -> Cell:
        return Cell(games, score, clear[row][column], margins[row][column], tables_differ[row][column])

    return make_cell

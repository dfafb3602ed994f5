"""Print standings as tables for people, and flatten their rows for CSV."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from textwrap import indent, wrap
from typing import Any

from arena.cli.terminal import print_lines, shell_quote, show_table
from arena.common.text import format_count
from arena.league.model import BY_SCORE, COMPARISON, GAUNTLET
from arena.results.ratings.bands import MAX_BOTS_IN_GRID, rank_bands, scores_against_bands
from arena.results.ratings.settlement import Settlement
from arena.results.ratings.standings import Standings, margin_of_error
from arena.results.store.reader import StoreReader

Row = dict[str, Any]

_MAX_GRID_COLUMNS = 12
_TEXT_WIDTH = 80
_HEADERS = ("#", "range", "bot", "score", "rating", "mu", "sigma", "games", "wins", "place", "faults", "vs next")
_OPTIONAL_COLUMNS = ("sigma", "mu", "place", "wins", "faults")
_MAX_DISAGREEMENTS_SHOWN = 5


def show_standings(store: StoreReader, standings: Standings, seats: int | None = None, times: bool = False) -> None:
    rows = standings.rows(times)
    ranked = [row for row in rows if not row["excluded"]]
    sizes = [seats] if seats else store.settings.seats
    print_lines(
        f"{store.settings.name}: {format_count(len(ranked), 'bot')} at tables of "
        f"{', '.join(map(str, sizes)) or 'no size'}",
        "",
    )
    disagreements = set(standings.disagreements())
    outscored_by_next = {
        upper["bot"] for upper, lower in pairwise(ranked) if (lower["bot"], upper["bot"]) in disagreements
    }
    show_table(
        _HEADERS,
        (_standings_cells(row, row["bot"] in outscored_by_next) for row in ranked),
        optional_columns=_OPTIONAL_COLUMNS,
    )
    print_lines(
        "",
        f"Ordered by {'score' if standings.by == BY_SCORE else 'rating'}. rating = TrueSkill's mu - 3 sigma.",
        "score: the share of the whole field that a bot finishes ahead of, in %.",
        "range: the ranks that the scores allow. Both it and the ± are 95% sure.",
        "vs next: ~ is too close to call; about so many more games each would settle it.",
        *wrap(
            standings.luck_note() or "The luck of the game has been measured, and taken out of the scores.", _TEXT_WIDTH
        ),
    )
    if warnings := order_warnings(standings):
        print_lines("", *warnings)
    if settlement := standings.settlement:
        print_lines(
            f"equal: within {100 * settlement.margin:g} points. capped: still close after {settlement.cap:,} games.",
            "",
            describe_ladder_state(settlement),
        )
    if store.settings.format == COMPARISON:
        print_lines("A comparison stops when it can tell. Its own verdict allows for that, and these ranges do not.")
    if times:
        print_lines("")
        usage_keys = ("mean_move_ms", "slowest_move_ms", "peak_memory_mb")
        usage_rows = []
        for row in ranked:
            cells = [None if row[key] is None else f"{row[key]:,.2f}" for key in usage_keys]
            usage_rows.append([row["bot"], *cells])
        show_table(["bot", "mean move (ms)", "slowest (ms)", "peak memory (MB)"], usage_rows)
    if faulty := [row for row in ranked if row["faults"]]:
        print_lines("", f"Faults (`arena logs {shell_quote(store.folder)} BOT` explains each)")
        print_lines(*(f"  {row['bot']}: {_format_fault_counts(row)}" for row in faulty))
    if excluded := [row for row in rows if row["excluded"]]:
        print_lines("", "Left out", *(f"  {row['bot']}\n{indent(row['excluded'], '    ')}" for row in excluded))
    if sandboxes := [", ".join(protections) or "none" for protections in store.protections()]:
        print_lines("", f"Sandbox: {'; at other tables, '.join(sandboxes)}")


def describe_ladder_state(settlement: Settlement) -> str:
    pairs = settlement.open_pairs
    if not pairs:
        return "Every pair is settled, so the ladder rests."
    return f"The ladder has {format_count(pairs, 'pair')} still to settle. `arena run` plays on."


def order_warnings(standings: Standings) -> list[str]:
    """Return lines that warn of the pairs of bots that TrueSkill and the scores clearly put in opposite orders."""
    pairs = standings.disagreements()
    if not pairs:
        return []
    lines = ["TrueSkill and the scores disagree by more than luck. Trust the scores:"]
    lines += [f"  {better} scores clearly more than {other}, but is rated lower." for better, other in pairs]
    if len(pairs) > _MAX_DISAGREEMENTS_SHOWN:
        lines[1 + _MAX_DISAGREEMENTS_SHOWN :] = [
            f"  And {format_count(len(pairs) - _MAX_DISAGREEMENTS_SHOWN, 'more pair')}."
        ]
    if standings.by != BY_SCORE:
        lines.append("`--by score`, or `rank_by: score` in the league file, orders by them.")
    return lines


def show_head_to_head(store: StoreReader, standings: Standings) -> None:
    ranked = standings.ranked_names()
    if len(ranked) > MAX_BOTS_IN_GRID:
        _show_against_bands(store, standings, ranked)
        return
    pairs = standings.head_to_head()
    names = list(dict.fromkeys(pair["bot"] for pair in pairs))
    scores = {(pair["bot"], pair["opponent"]): f"{100 * pair['score']:.0f}" for pair in pairs}
    print_lines("How often each row's bot finished ahead of each column's, in % of their games.")
    _show_grid(
        [str(number) for number in range(1, len(names) + 1)],
        {name: [scores.get((name, opponent), ".") for opponent in names] for name in names},
    )


def _show_against_bands(store: StoreReader, standings: Standings, ranked: Sequence[str]) -> None:
    """Print each bot's results against bands of neighbouring ranks, for a league with too many bots for a full grid."""
    staff = [bot.name for bot in store.bots() if bot.staff and store.settings.format == GAUNTLET]
    bands = rank_bands(ranked, only=staff)
    meetings = scores_against_bands(bands, standings.outcomes)
    print_lines("How often each row's bot finished ahead of those of each column's ranks, in %.")
    _show_grid(
        [f"{band.first_rank}-\n{band.last_rank}" if len(band.names) > 1 else str(band.first_rank) for band in bands],
        {name: [f"{100 * meeting.score:.0f}" if meeting else "." for meeting in meetings[name]] for name in ranked},
    )
    print_lines("", "Every pair of bots is in --format csv and --format json.")


def _show_grid(headers: Sequence[str], cells: Mapping[str, Sequence[str]]) -> None:
    """Print a row of cells for each bot. A grid with many columns is split into several tables."""
    for start in range(0, len(headers), _MAX_GRID_COLUMNS):
        columns = slice(start, start + _MAX_GRID_COLUMNS)
        print_lines("")
        show_table(
            ["#", "bot", *headers[columns]],
            ([number, name, *row[columns]] for number, (name, row) in enumerate(cells.items(), 1)),
        )


def flatten_row(row: Row) -> Row:
    """Return a row of the standings with no nested values, for CSV."""
    best, worst = row["rank_range"] or (None, None)
    low, high = row["score_interval"] or (None, None)
    # These columns go at the end, so that scripts that read columns by position keep working.
    last_columns = {key: row[key] for key in ("version", "author", "score")}
    flat = {key: value for key, value in row.items() if key not in ("rank_range", "score_interval", *last_columns)}
    flat.update(faults_by_kind=_format_fault_counts(row), rank_best=best, rank_worst=worst)
    return flat | last_columns | {"score_low": low, "score_high": high}


def _standings_cells(row: Row, outscored_by_next: bool) -> list[object]:
    best, worst = row["rank_range"]
    return [
        row["rank"],
        best if best == worst else f"{best}-{worst}",
        row["bot"],
        None if row["score"] is None else f"{100 * row['score']:.1f} ±{100 * margin_of_error(row):4.1f}",
        *(f"{row[key]:.2f}" for key in ("rating", "mu", "sigma")),
        f"{row['games']:,}",
        None if row["win_rate"] is None else f"{row['win_rate']:.0%}",
        None if row["mean_place"] is None else f"{row['mean_place']:.2f}",
        row["faults"],
        "see below" if outscored_by_next else _describe_gap_to_next(row),
    ]


def _describe_gap_to_next(row: Row) -> str:
    if row["clear_of_next"] is None:
        return ""
    if row["clear_of_next"]:
        return "clear"
    if row.get("settled") == "equal":
        return "equal"
    if row.get("settled") == "cap":
        return "capped"
    return f"~ +{row['more_games']:,}" if row["more_games"] else "~ many"


def _format_fault_counts(row: Row) -> str:
    return ", ".join(f"{number} {kind}" for kind, number in row["faults_by_kind"].items())

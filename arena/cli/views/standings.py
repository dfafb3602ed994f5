"""Print standings as tables for people, and flatten their rows for CSV."""

from collections.abc import Mapping, Sequence, Set
from itertools import pairwise
from textwrap import indent, wrap
from typing import Any

from arena.cli.terminal import print_lines, show_table
from arena.common.system.programs import quote_for_shell
from arena.common.text import format_count
from arena.league.model import BY_SCORE, COMPARISON, GAUNTLET
from arena.results.ratings.bands import MAX_BOTS_IN_GRID, rank_bands, scores_against_bands
from arena.results.ratings.settlement import Settlement
from arena.results.ratings.standings import Standings, format_margin
from arena.results.store.reader import StoreReader

Row = dict[str, Any]

_MAX_GRID_COLUMNS = 12
_TEXT_WIDTH = 80
_POSSIBLE_RANKS = "possible\nranks"
_AGAINST_NEXT = "against the\nnext row"
_OPTIONAL_COLUMNS = ("place", "faults", "wins", "games")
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
    if ranked:
        _show_ranking(standings, ranked)
        print_lines("", *_legend(standings))
    if notes := disagreement_notes(standings):
        print_lines("", *notes)
    if standings.settlement:
        print_lines("", describe_ladder_state(standings.settlement))
    if store.settings.format == COMPARISON:
        print_lines("A comparison may stop as soon as it can tell. Only its own interval allows for that.")
    if times:
        print_lines("")
        usage_keys = ("mean_move_ms", "slowest_move_ms", "peak_memory_mb")
        usage_rows = []
        for row in ranked:
            cells = [None if row[key] is None else f"{row[key]:,.2f}" for key in usage_keys]
            usage_rows.append([row["bot"], *cells])
        show_table(["bot", "mean move (ms)", "slowest (ms)", "peak memory (MB)"], usage_rows)
    if faulty := [row for row in ranked if row["faults"]]:
        print_lines("", f"Faults (`arena logs {quote_for_shell(store.folder)} BOT` explains each)")
        print_lines(*(f"  {row['bot']}: {_format_fault_counts(row)}" for row in faulty))
    if excluded := [row for row in rows if row["excluded"]]:
        print_lines("", "Left out", *(f"  {row['bot']}\n{indent(row['excluded'], '    ')}" for row in excluded))
    if sandboxes := [", ".join(protections) or "none" for protections in store.protections()]:
        print_lines("", f"Sandbox: {'; at other tables, '.join(sandboxes)}")


def _show_ranking(standings: Standings, ranked: Sequence[Row]) -> None:
    """Print the table. It has a column of ratings only if they decide the order."""
    disagreements = set(standings.disagreements())
    gaps = [_describe_gap(upper, lower, disagreements) for upper, lower in pairwise(ranked)]
    cells = [_standings_cells(row, gap) for row, gap in zip(ranked, [*gaps, ""], strict=True)]
    headers = [header for header in cells[0] if header != "rating" or standings.by != BY_SCORE]
    show_table(
        headers,
        ([row[header] for header in headers] for row in cells),
        text_columns=("bot", _AGAINST_NEXT),
        optional_columns=_OPTIONAL_COLUMNS,
    )


def _legend(standings: Standings) -> list[str]:
    sentences = [
        "The bots are ordered by score."
        if standings.by == BY_SCORE
        else "The bots are ordered by rating, which comes from TrueSkill.",
        "score: how often a bot finishes ahead of another, in %, with its 95% interval.",
        "possible ranks: the bot's true rank may be any of these, because of luck.",
    ]
    if settlement := standings.settlement:
        sentences.append(
            f"equal: within {100 * settlement.margin:g} points. A pair that is too close to call after "
            f"{settlement.cap:,} games plays no more."
        )
    sentences.append(standings.luck_note() or "Luck has been measured, and taken out as far as possible.")
    return [line for sentence in sentences for line in wrap(sentence, _TEXT_WIDTH)]


def describe_ladder_state(settlement: Settlement) -> str:
    pairs = settlement.open_pairs
    if not pairs:
        return "Every pair is settled, so the ladder needs no more games."
    return f"The ladder has {format_count(pairs, 'pair')} still to settle. `arena run` plays more games."


def disagreement_notes(standings: Standings) -> list[str]:
    """Return lines about the bots that clearly score more than a bot which is rated above them."""
    pairs = standings.disagreements()
    if not pairs:
        return []
    lines = [
        f"{better} scores clearly more than {other}, but is rated lower."
        for better, other in pairs[:_MAX_DISAGREEMENTS_SHOWN]
    ]
    if len(pairs) > _MAX_DISAGREEMENTS_SHOWN:
        lines.append(f"The same holds for {format_count(len(pairs) - _MAX_DISAGREEMENTS_SHOWN, 'more pair')}.")
    return [*lines, "A rating gives more weight to large tables and to surprises than a score does."]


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


def _standings_cells(row: Row, gap_to_next: str) -> dict[str, object]:
    best, worst = row["rank_range"]
    return {
        "#": row["rank"],
        "bot": row["bot"],
        "rating": f"{row['rating']:.2f}",
        "score": _format_score(row),
        _POSSIBLE_RANKS: best if best == worst else f"{best}-{worst}",
        "games": f"{row['games']:,}",
        "wins": None if row["win_rate"] is None else f"{row['win_rate']:.0%}",
        "place": None if row["mean_place"] is None else f"{row['mean_place']:.2f}",
        "faults": row["faults"],
        _AGAINST_NEXT: gap_to_next,
    }


def _format_score(row: Row) -> str | None:
    if row["score"] is None:
        return None
    return f"{100 * row['score']:.1f} ±{format_margin(row):>4}"


def _describe_gap(upper: Row, lower: Row, disagreements: Set[tuple[str, str]]) -> str:
    if upper["score"] is None or lower["score"] is None:
        return ""
    if upper["clear_of_next"]:
        return "clearly ahead"
    if (lower["bot"], upper["bot"]) in disagreements:
        return "clearly behind"
    return "equal" if upper.get("settled") == "equal" else "too close to call"


def _format_fault_counts(row: Row) -> str:
    return ", ".join(f"{number} {kind}" for kind, number in row["faults_by_kind"].items())

"""Print the plan for `arena run --dry-run`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from textwrap import indent

from arena.cli.terminal import format_time_span, print_lines, show_table
from arena.common.limits import format_duration
from arena.common.text import format_count
from arena.league.bots.description import describe_build, describe_program
from arena.league.bots.spec import BotSpec
from arena.league.model import GAUNTLET, LADDER
from arena.league.roster.matching import match_roster
from arena.league.roster.matching_report import describe_matching_problems, matching_rows
from arena.tournament.dry_run import Preview


def show_plan(preview: Preview, workers: int) -> None:
    league = preview.entrants.league
    bots = preview.entrants.bots
    plan = preview.plan
    print_lines(f"{league.name}: a {league.format.replace('_', ' ')} of {format_count(len(bots), 'bot')}", "")
    headers = ["bot", "language", "runs", "from"]
    show_table(headers, map(_bot_row, bots), text_columns=headers)
    for bot in bots:
        recipe = bot.program.recipe
        if bot.problem:
            print_lines("", f"{bot.name} is left out", indent(bot.problem, "  "))
        elif describe_build(bot.program) or recipe.run or recipe.unused or recipe.notes or recipe.with_kit:
            print_lines("", bot.name, indent("\n".join(describe_program(bot.program)), "  "))
    if roster := preview.entrants.roster:
        matching = match_roster(roster, bots)
        print_lines("")
        _show_matching(matching_rows(matching, bots))
        print_lines(*describe_matching_problems(matching, bots))
    print_lines("")
    headers = ["seats", "tables", "games", "games per bot", "games per pair", "turns per game", "at most"]
    show_table(headers, (_size_row(preview, seats, workers) for seats in plan.sizes))
    games = sum(table.games for table in plan.to_play)
    kept = sum(table.games for table in plan.kept)
    kept_clause = f", and {kept:,} kept" if kept else ""
    time_allowed = f"{format_duration(league.setup.limits.move_ms)} a move"
    if league.setup.limits.bank_ms:
        time_allowed += f" and a bank of {format_duration(league.setup.limits.bank_ms)}"
    print_lines(
        "",
        f"{format_count(games, 'game')} to play at {format_count(len(plan.to_play), 'table')}{kept_clause}.",
        f"If every bot used all its time ({time_allowed}), that would take about "
        f"{format_time_span(preview.longest_seconds(workers))} on {format_count(workers, 'worker')}.",
    )
    if league.format == LADDER:
        print_lines("That is the most that it can take. A ladder stops as soon as its order is sure.")
    if league.grading and league.grading.within:
        print_lines(
            f"Further games then go to each grade until it is within {league.grading.within:g}, "
            f"or its bot has played {league.grading.max_games:,}."
        )
    print_lines("Nothing was built or played.")


def _bot_row(bot: BotSpec) -> list[str]:
    recipe = bot.program.recipe
    return [bot.name, recipe.language, "left out" if bot.problem else recipe.file, bot.origin]


def _size_row(preview: Preview, seats: int, workers: int) -> list[object]:
    to_play = [table for table in preview.plan.to_play if len(table.bots) == seats]
    is_gauntlet = preview.entrants.league.format == GAUNTLET
    staff = {bot.version for bot in preview.entrants.bots if bot.staff and is_gauntlet}
    games_by_bot = Counter[str]()
    games_by_pair = Counter[tuple[str, ...]]()
    for table in to_play + [table for table in preview.plan.kept if len(table.bots) == seats]:
        games_by_bot.update(dict.fromkeys(set(table.bots) - staff, table.games))
        games_by_pair.update(
            {pair: table.games for pair in combinations(sorted(table.bots), 2) if not staff.issuperset(pair)}
        )
    pair_counts = list(games_by_pair.values())
    possible_pairs = len(games_by_bot) * (len(games_by_bot) - 1) // 2
    if not is_gauntlet and len(games_by_pair) < possible_pairs:
        pair_counts.append(0)  # Some bots never play each other.
    return [
        seats,
        f"{len(to_play):,}",
        f"{sum(table.games for table in to_play):,}",
        _format_range(list(games_by_bot.values())),
        _format_range(pair_counts),
        f"{preview.decisions[seats]:.0f}",
        format_time_span(preview.longest_seconds(workers, seats)),
    ]


def _format_range(numbers: list[int]) -> str:
    low, high = min(numbers, default=0), max(numbers, default=0)
    return f"{low:,}" if low == high else f"{low:,}-{high:,}"


def _show_matching(rows: Sequence[Mapping[str, str]]) -> None:
    headers = ["id", "name", "status", "by", "bot", "note"]
    cells = ([row["id"], row["name"], row["status"], row["matched_by"], row["bot"], row["note"]] for row in rows)
    show_table(headers, cells, text_columns=headers)

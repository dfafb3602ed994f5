"""Define the commands for a league: `init`, `run`, `standings`, `versions` and `export`."""

import sys
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options

_MIN_GAMES_FOR_SLOW_WARNING = 20_000
"""Results in the format of release 1.0 get a warning that they are slow to read, if they have this many games."""


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--classroom", is_flag=True, help="Make a graded league instead, with a handout for students.")
@options.game
def init(folder: Path, classroom: bool, game: str | None) -> None:
    """Make a ready league, with a first bot, or one for a class.

    \b
    Examples:
      arena init class && arena run class/league.yaml
      arena init class --classroom
      arena init class --classroom --game openspiel:connect_four
    """
    from arena.cli.terminal import print_lines
    from arena.common.system.programs import quote_for_shell
    from arena.games.registry import DEFAULT_GAME, find_game
    from arena.league.model import LEAGUE_FILE
    from arena.workbench.scaffold import FIRST_BOT_NAME, write_league

    if classroom:
        _init_classroom(folder, game)
        return
    spec = find_game(game or DEFAULT_GAME)
    opponents = " ".join(["builtin:random"] * (spec.load().min_players - 1))
    print_lines(
        *(f"Wrote {path}" for path in write_league(folder, spec)), "", "Next:", f"  cd {quote_for_shell(folder)}"
    )
    print_lines(f"  arena run {LEAGUE_FILE}", f"  arena match bots/{FIRST_BOT_NAME} {opponents} --league {LEAGUE_FILE}")


def _init_classroom(folder: Path, game: str | None) -> None:
    from arena.classroom.handout import HANDOUT_FOLDER, ROSTER_FILE, SUBMISSIONS_FOLDER, write_classroom
    from arena.cli.terminal import print_lines
    from arena.common.system.programs import quote_for_shell
    from arena.league.model import LEAGUE_FILE

    print_lines(
        *write_classroom(folder, game),
        "",
        f"Give students the folder {folder / HANDOUT_FOLDER}. After editing {LEAGUE_FILE}, run this command again to "
        "update it.",
        "Text that you add at the start or the end of its README.md is kept.",
        f"When they have submitted, put your platform's zip of all submissions in {folder / SUBMISSIONS_FOLDER},",
        f"and save its gradebook's export as {folder / ROSTER_FILE}. Then:",
        f"  cd {quote_for_shell(folder)}",
        f"  arena run {LEAGUE_FILE}",
        f"  arena grades results/league --league {LEAGUE_FILE} --gradebook {ROSTER_FILE} --out import.csv",
        "",
        f"Or let them upload to a live competition: fill in {ROSTER_FILE}, and run `arena serve {LEAGUE_FILE}`.",
    )


@click.command()
@click.argument("league", type=options.PATH)
@click.option("--out", type=options.PATH, metavar="DIR", help="The results folder.  [default: results/<file's stem>]")
@options.workers
@click.option("--dry-run", is_flag=True, help="Show the plan, its size and its longest duration, and play nothing.")
@click.option("--update", is_flag=True, help="Use the new, changed and removed bots. Keep the games that still count.")
@click.option("--fresh", is_flag=True, help="Start again, and set the old results aside.")
@options.cluster
@click.option(
    "--for", "duration", metavar="TIME", help="Stop after about this long, such as 10m. Run it again to continue."
)
@click.option("--watch", is_flag=True, help="When a ladder has no more games to play, wait for the next version.")
def run(league: Path, out: Path | None, dry_run: bool, **settings: Any) -> None:
    """Play a league and rank its bots. Run it again to resume.

    \b
    Examples:
      arena run configs/league.yaml
      arena run league.yaml --dry-run
      arena run league.yaml --update
      arena run league.yaml --for 10m
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_lines
    from arena.cli.views.standings import show_standings
    from arena.common.system.files import relative_if_possible
    from arena.results.ratings.standings import Standings
    from arena.results.store.reader import StoreReader

    if dry_run:
        from arena.cli.views.dry_run import show_plan
        from arena.tournament.dry_run import preview
        from arena.tournament.workers.local import LocalPool

        show_plan(preview(league, out, settings["fresh"], settings["update"]), LocalPool(settings["workers"]).size)
        return
    with ProgressDisplay() as display:
        results = arena.run(league, out, progress=display, **settings)
    folder = out or relative_if_possible(results.folder)
    store = StoreReader(folder).snapshot()
    if store.counted_tables():
        show_standings(store, Standings(store))
        print_lines("")
    print_lines(f"The results are in {folder}")


@click.command()
@options.results_folder
@options.table_json_or_csv
@click.option("--seats", type=int, metavar="N", help="Count only the games at tables of this size.")
@click.option(
    "--by", type=click.Choice(["trueskill", "score"], False), help="The order.  [default: the league's `rank_by`]"
)
@click.option("--times", is_flag=True, help="Add move times and peak memory.")
@click.option("--head-to-head", is_flag=True, help="Show how each bot did against each other instead.")
def standings(
    folder: Path, output_format: str, seats: int | None, by: str | None, times: bool, head_to_head: bool
) -> None:
    """Show the ranking, and how much of it is luck.

    \b
    Examples:
      arena standings results/league --seats 4 --times
      arena standings results/league --by score
      arena standings results/league --head-to-head
      arena standings results/league --format json
    """
    from arena.cli import terminal
    from arena.cli.views import standings as standings_view
    from arena.common.text import format_count, write_csv
    from arena.results.ratings.standings import Standings
    from arena.results.store.reader import StoreReader

    store = StoreReader(folder).snapshot()
    if store.format == 1 and store.next_game() > _MIN_GAMES_FOR_SLOW_WARNING:
        terminal.warn("Release 1.0 wrote these results, which makes them slow to read. One `arena run` speeds them up.")
    ranking = Standings(store, seats, by=by)
    if ranking.is_ladder:
        if output_format != "table" and ranking.settlement and ranking.settlement.open_pairs:
            terminal.warn(standings_view.describe_ladder_state(ranking.settlement))
    elif games_left := store.games_to_play():
        terminal.warn(f"The league is not finished: it has {format_count(games_left, 'game')} to play.")
    elif not store.bots():
        terminal.warn("The league is not finished: it was stopped before its bots were entered.")
    if output_format == "table":
        if head_to_head:
            standings_view.show_head_to_head(store, ranking)
        else:
            standings_view.show_standings(store, ranking, seats, times)
            terminal.print_lines("", "More: --seats N, --times, --head-to-head.")
        return
    rows = ranking.head_to_head() if head_to_head else ranking.rows(times)
    if not head_to_head:
        notes = [ranking.repeats_note(), ranking.note_on_missing_luck(), *standings_view.disagreement_notes(ranking)]
        for warning in filter(None, notes):
            terminal.warn(warning)
    if output_format == "json":
        terminal.print_json(rows)
    elif head_to_head:
        write_csv(rows, sys.stdout)
    else:
        write_csv([standings_view.flatten_row(row) for row in rows], sys.stdout)


@click.command()
@options.results_folder
@click.option("--events", is_flag=True, help="Add each game's events, with nothing hidden.")
@click.option("--luck", is_flag=True, help="Add each player's luck: what chance added to its result.")
def export(folder: Path, events: bool, luck: bool) -> None:
    """Print a JSON line for each game, in schedule order.

    \b
    Example:
      arena export results/league --events > games.jsonl
    """
    import msgspec

    from arena.cli.terminal import warn
    from arena.common.text import format_count
    from arena.results.store.reader import StoreReader

    unmeasured = 0
    for row in arena.load(folder).games(events=events, luck=luck):
        sys.stdout.buffer.write(msgspec.json.encode(row) + b"\n")
        if luck and row["luck"] is None:
            unmeasured += 1
    sys.stdout.buffer.flush()
    if unmeasured:
        reason = StoreReader(folder).settings.luck_left_in or "it is not measured until the next `arena run`"
        warn(f"The luck of {format_count(unmeasured, 'game')} is null: {reason}.")


@click.command()
@options.results_folder
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.option("--get", type=(str, options.PATH), metavar="ID DEST", help="Write that version's source into DEST.")
def versions(folder: Path, output_format: str, get: tuple[str, Path] | None) -> None:
    """List every version of every bot, or get one's source back.

    \b
    Examples:
      arena versions results/league
      arena versions results/league --get v3f9a1c20b7de restored
    """
    from arena.cli import terminal
    from arena.cli.views.versions import show_versions

    results = arena.load(folder)
    if get:
        version, destination = get
        for link in results.write_source(version, destination):
            terminal.warn(f"Left out {link}: it is a link that led out of the bot.")
        terminal.print_lines(f"Wrote {destination}")
    elif output_format == "json":
        terminal.print_json(results.versions())
    else:
        show_versions(results.versions(), folder)


COMMANDS = [init, run, standings, versions, export]

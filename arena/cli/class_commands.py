"""grades and report."""

import sys
from pathlib import Path

import click

from arena.cli import options


@click.command()
@options.results
@click.option(
    "--league", type=options.PATH, metavar="FILE", help="Take the grading and roster from this file as it is now."
)
@click.option("--out", type=options.PATH, metavar="FILE", help="Where to write.  [default: DIR/grades.csv]")
def grades(folder: Path, league: Path | None, out: Path | None) -> None:
    """Write a CSV for the gradebook, with the evidence.

    \b
    Example:
      arena grades results/classroom
    """
    from arena.classroom.grades import grade
    from arena.cli import terminal
    from arena.league.loader import load_league
    from arena.roster.reading import read_roster
    from arena.store.folder import GRADES, cannot_write
    from arena.store.reader import StoreReader

    store = StoreReader(folder).snapshot()
    if league:
        current = load_league(league)
        book = grade(store, current.grading, read_roster(current.roster) if current.roster else None)
    else:
        book = grade(store, store.settings.grading, store.settings.roster)
    path = out or store.folder / GRADES
    try:
        with path.open("w", encoding="utf-8-sig", newline="") as file:  # Without the mark, Excel garbles accents.
            terminal.write_csv(book.rows, file)
    except OSError as error:
        raise cannot_write(path, error) from None
    if sys.stdout.isatty():
        columns = ["id", "name", "grade", "status", "rank", "within_luck"]
        terminal.show_table(
            columns, ([row[key] for key in columns] for row in book.rows), left=("name", "status", "within_luck")
        )
    else:
        terminal.write_csv(book.rows, sys.stdout)
    for problem in book.problems:
        terminal.warn(problem)
    if close := sum(bool(row["within_luck"]) for row in book.rows):
        terminal.warn(f"Within luck of a threshold: {close} of {len(book.rows)}. Raise games_per_bot to settle more.")
    terminal.warn(f"Wrote {path}")


@click.command()
@options.results
@click.option("--anonymous", is_flag=True, help="Show aliases instead of the students' bots' names.")
def report(folder: Path, anonymous: bool) -> None:
    """Write a web site of the results, safe to publish.

    The site goes in DIR/report/, and each bot's private feedback in DIR/feedback/.

    \b
    Example:
      arena report results/classroom --anonymous
    """
    from arena.cli.terminal import say
    from arena.report import write_feedback, write_report
    from arena.store.reader import StoreReader

    store = StoreReader(folder).snapshot()
    say(f"The report, safe to publish: {write_report(store, anonymous)}")
    say(f"Private feedback, a file for each bot: {write_feedback(store, anonymous)}")


COMMANDS = [grades, report]

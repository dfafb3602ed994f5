"""grades and report."""

import sys
from pathlib import Path

import click

import arena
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
    from arena.cli import terminal
    from arena.store.folder import GRADES, results_folder
    from arena.text import write_csv

    book, path = arena.grade(folder, league=league), out or results_folder(folder) / GRADES
    book.write(path)
    if sys.stdout.isatty():
        columns = ["id", "name", "grade", "status", "rank", "within_luck"]
        terminal.show_table(
            columns, ([row[key] for key in columns] for row in book.rows), left=("name", "status", "within_luck")
        )
    else:
        write_csv(book.rows, sys.stdout)
    for problem in book.problems:
        terminal.warn(problem)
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

    written = arena.write_report(folder, anonymous=anonymous)
    say(f"The report, safe to publish: {written.index}", f"Private feedback, a file for each bot: {written.feedback}")


COMMANDS = [grades, report]

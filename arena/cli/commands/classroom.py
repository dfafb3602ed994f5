"""Define the commands `grades` and `report`."""

from pathlib import Path

import click

import arena
from arena.cli import options


@click.command()
@options.results_folder
@click.option(
    "--league", type=options.PATH, metavar="FILE", help="Take the grading and roster from this file as it is now."
)
@click.option("--gradebook", type=options.PATH, metavar="FILE", help="Fill the grades into this export of yours.")
@click.option("--column", metavar="TITLE", help="The gradebook's column to fill, if it has several.")
@click.option(
    "--out", type=options.PATH, metavar="FILE", help="Where to write.  [default: DIR/grades.csv, or DIR/gradebook.csv]"
)
def grades(folder: Path, league: Path | None, gradebook: Path | None, column: str | None, out: Path | None) -> None:
    """Write grades with their evidence, your gradebook, and feedback.

    \b
    Examples:
      arena grades results/league
      arena grades results/league --league league.yaml --gradebook export.csv --out import.csv
    """
    from arena.cli.views.grades import show_grades, write_grades

    book = arena.grade(folder, league=league, gradebook=gradebook, column=column, edited=None if gradebook else out)
    written = write_grades(book, folder, gradebook, out)
    show_grades(book, written)


@click.command()
@options.results_folder
@click.option("--anonymous", is_flag=True, help="Show aliases instead of the students' bots' names.")
@click.option("--review", type=int, metavar="N", help="Explain each bot's choices from so many games; 0 for none.")
def report(folder: Path, anonymous: bool, review: int | None) -> None:
    """Write a web site of the results, safe to publish.

    The site goes in DIR/report/, and each bot's private feedback in DIR/feedback/.

    \b
    Example:
      arena report results/classroom --anonymous
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_lines

    with ProgressDisplay(quiet=True) as display:
        written = arena.write_report(folder, anonymous=anonymous, review=review, progress=display)
    print_lines(
        f"The report, safe to publish: {written.index}", f"Private feedback, a file for each bot: {written.feedback}"
    )


COMMANDS = [grades, report]

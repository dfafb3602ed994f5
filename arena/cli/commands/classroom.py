"""Define the commands `grades`, `estimate` and `report`."""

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
@click.option(
    "--accept",
    multiple=True,
    metavar="WHICH",
    help="Accept the proposed answer to a question, or to a kind of question. `all` leaves out zeros, copies and "
    "thrown games. It may be repeated.",
)
@click.option("--give-out", is_flag=True, help="Record the grades as given out, as --gradebook does.")
def grades(
    folder: Path,
    league: Path | None,
    gradebook: Path | None,
    column: str | None,
    out: Path | None,
    accept: tuple[str, ...],
    give_out: bool,
) -> None:
    """Write grades with their evidence, your gradebook, and feedback.

    A student gets no grade while a question about them is open.

    \b
    Examples:
      arena grades results/league
      arena grades results/league --league league.yaml --gradebook export.csv --out import.csv
      arena grades results/league --accept all --accept zero
    """
    from arena.cli.grade_files import write_grades
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views.grades import show_grades
    from arena.common.system.programs import quote_for_shell

    edited = None if gradebook else out
    with ProgressDisplay() as display:
        book = arena.grade(
            folder, league=league, gradebook=gradebook, column=column, edited=edited, accept=accept, progress=display
        )
    written = write_grades(book, folder, gradebook, out)
    if accept:
        book.save()
    if give_out and not gradebook:
        book.give_out()
    named = {"--league": league, "--gradebook": gradebook, "--column": column, "--out": out}
    arguments = [f"{option} {quote_for_shell(value)}" for option, value in named.items() if value is not None]
    arguments += ["--give-out"] if give_out else []
    show_grades(book, written, " ".join(["arena grades", quote_for_shell(folder), *arguments]))


@click.command()
@click.argument("bot")
@click.option("--league", type=options.PATH, metavar="FILE", required=True, help="The handout's practice.yaml.")
@click.option(
    "--for", "duration", metavar="TIME", help="Stop after about this long, such as 5m, with a wider interval."
)
@options.workers
@options.no_sandbox
def estimate(bot: str, league: Path, duration: str | None, workers: int | None, no_sandbox: bool) -> None:
    """Work out the grade that your bot would get.

    \b
    Example:
      arena estimate my_bot --league practice.yaml
    """
    from arena.classroom.estimate import estimate_grade
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views.estimate import show_estimate

    with ProgressDisplay() as display:
        result = estimate_grade(bot, league, duration, workers, not no_sandbox, display)
    show_estimate(result)


@click.command()
@options.results_folder
@click.option("--anonymous", is_flag=True, help="Show aliases instead of the bots' names. A class has them by default.")
@click.option("--review", type=int, metavar="N", help="Review this many games of each bot. 0 reviews none.")
def report(folder: Path, anonymous: bool, review: int | None) -> None:
    """Write a web site of the results, safe to publish.

    The site goes in DIR/report/, and each bot's private feedback in DIR/feedback/.

    \b
    Example:
      arena report results/league
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_lines

    with ProgressDisplay(quiet=True) as display:
        written = arena.write_report(folder, anonymous=anonymous, review=review, progress=display)
    print_lines(
        f"The report, safe to publish: {written.index}", f"Private feedback, a file for each bot: {written.feedback}"
    )


COMMANDS = [grades, estimate, report]

"""Define the command `similar`."""

from pathlib import Path

import click

import arena
from arena.cli import options


@click.command(cls=options.CommandWithList)
@options.results_folder
@click.option("--also", multiple=True, type=options.PATH, metavar="DIR...", help="Compare with these results too.")
@click.option("--show", nargs=2, metavar="BOT OTHER", help="Print a flagged pair's matching lines side by side.")
@click.option("--format", "output_format", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.option(
    "--workers", type=int, metavar="N", help="How many bots to examine at once.  [default: one for each core]"
)
def similar(
    folder: Path, also: tuple[Path, ...], show: tuple[str, str] | None, output_format: str, workers: int | None
) -> None:
    """Flag bots that may be copies, for staff to look at.

    It compares their code and their play, with each other and with the kits, the examples and the built-in bots.
    A flag is a reason to look. It is not a proof, and changes no grade. The matching lines go in DIR/similar.html.

    \b
    Examples:
      arena similar results/classroom
      arena similar results/classroom --also ../last-year/results/classroom
      arena similar results/classroom --show ada ben
    """
    from arena.classroom.similarity.page import write_page
    from arena.classroom.similarity.result import NOT_PROOF_NOTICE
    from arena.cli import terminal
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views import similar as similar_view
    from arena.results.store.folder import results_folder

    with ProgressDisplay() as display:
        similarity = arena.similar(folder, also=also, workers=workers, progress=display)
    flags = [similar_view.find_flag(similarity, show)] if show else similarity.flags
    if output_format == "json":
        terminal.print_json([similar_view.flag_to_json(flag) for flag in flags])
    elif show:
        similar_view.show_lines(flags[0])
    else:
        similar_view.show_flags(similarity)
    for caution in [*similarity.cautions, NOT_PROOF_NOTICE]:
        terminal.warn(caution)
    try:
        terminal.warn(f"For staff only, with the matching lines: {write_page(similarity, results_folder(folder))}")
    except arena.InputError:
        terminal.warn(f"Cannot write the page in {folder}. --show BOT OTHER prints a pair's matching lines.")


COMMANDS = [similar]

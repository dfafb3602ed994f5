"""Print the results of `arena tune`."""

from dataclasses import asdict

from arena import Tuning
from arena.cli.terminal import print_json, print_lines
from arena.cli.views.compare import format_interval
from arena.common.system.programs import quote_for_shell
from arena.results.ratings.repeats import OPENINGS_ADVICE
from arena.workbench.tune.parameters import format_values

_KEEP_ADVICE = "Keep the starting values."


def show_tuning(result: Tuning, output_format: str, bot: str, interrupted: bool, fresh: bool) -> None:
    """Print a tuning's result. `bot` is the argument that the user typed, for the suggested command."""
    if output_format == "json":
        test_folder = str(result.test_folder) if result.test_folder else None
        folders = {"folder": str(result.folder), "test_folder": test_folder}
        print_json(asdict(result) | folders)
        return
    opponents = ", ".join(result.against)
    test = result.test
    print_lines(
        f"verdict  {result.verdict}: {_explain_verdict(result, interrupted)}",
        f"tuned    {format_values(result.best)}",
        f"start    {format_values(result.start)}",
    )
    if test and test.games:
        print_lines(
            f"test     tuned scored {test.score:.1%} against start ({format_interval(test.interval)})",
            f"         in {test.games:,} new games; it did not test play against {opponents}",
            f"luck     left in: {test.luck_left_in}" if test.luck_left_in else "luck     taken out of the scores",
        )
        if test.repeats:
            print_lines(f"         The bots only repeated the same games. {OPENINGS_ADVICE}")
    print_lines(f"search   {result.search_games:,} games against {opponents} (--seed {result.seed})")
    if faults := _describe_faults(result):
        print_lines(f"faults   {faults}; they count as losses")
    print_lines(*(f"caution  {caution}" for caution in result.cautions))
    print_lines(f"results  {quote_for_shell(result.folder)}", f"         {_resume_hint(interrupted, fresh)}")
    if result.verdict == "better":
        variables = " ".join(f"--env {name}={text}" for name, text in result.env.items())
        print_lines(
            "",
            "To use the tuned values, make them the bot's defaults, or set its environment:",
            f"  env: {{{', '.join(f'{name}: {text}' for name, text in result.env.items())}}}    # in its league entry",
            f"  arena submit {quote_for_shell(bot)} --to DIR {variables}",
        )


def _explain_verdict(result: Tuning, interrupted: bool) -> str:
    if result.verdict == "better":
        return "the tuned values beat the starting ones."
    if result.verdict == "worse":
        return f"no gain. The tuned values lose to the starting ones. {_KEEP_ADVICE}"
    if result.verdict == "equal" and result.test:
        return f"no gain. The score is within {100 * result.test.margin:g} points of 50%. {_KEEP_ADVICE}"
    if result.verdict == "equal":
        return f"no gain. The search ended where it began. {_KEEP_ADVICE}"
    if not (result.test and result.test.games):
        return "these values have not been tested."
    return "the games so far cannot tell." if interrupted else f"no gain was proven. {_KEEP_ADVICE}"


def _describe_faults(result: Tuning) -> str:
    test_faults = result.test.faults if result.test else {}
    counts = {
        "in the search": result.forfeits,
        "of tuned in the test": test_faults.get("new"),
        "of start in the test": test_faults.get("old"),
    }
    return ", ".join(f"{number:,} {where}" for where, number in counts.items() if number)


def _resume_hint(interrupted: bool, fresh: bool) -> str:
    command = "the same command without --fresh" if fresh else "the same command"
    return f"{command} continues from there" + ("" if interrupted else ", with --for or a larger --max-games")

"""What `arena tune` prints."""

from dataclasses import asdict

from arena import Tuning
from arena.cli.terminal import print_json, say, shell_word
from arena.workbench.tune.parameters import show_values

_KEEP = "Keep the starting values."


def show_tuning(result: Tuning, style: str, bot: str, interrupted: bool, fresh: bool) -> None:
    """`bot` is as it was typed."""
    if style == "json":
        folders = {"folder": str(result.folder), "test_folder": result.test_folder and str(result.test_folder)}
        print_json(asdict(result) | folders)
        return
    opponents, test = ", ".join(result.against), result.test
    say(
        f"verdict  {result.verdict}: {_meaning(result, interrupted)}",
        f"tuned    {show_values(result.best)}",
        f"start    {show_values(result.start)}",
    )
    if test and test.games:
        low, high = test.interval
        say(
            f"test     tuned scored {test.score:.1%} against start (95% interval {low:.1%} to {high:.1%})",
            f"         in {test.games:,} games on fresh deals; it did not test play against {opponents}",
            f"luck     left in: {test.luck_left_in}" if test.luck_left_in else "luck     taken out of the scores",
        )
    say(f"search   {result.search_games:,} games against {opponents} (--seed {result.seed})")
    if faults := _faults(result):
        say(f"faults   {faults}; they count as losses")
    say(*(f"caution  {caution}" for caution in result.cautions))
    say(f"results  {shell_word(result.folder)}", f"         {_how_to_go_on(interrupted, fresh)}")
    if result.verdict == "better":
        variables = " ".join(f"--env {name}={text}" for name, text in result.env.items())
        say(
            "",
            "To use the tuned values, make them the bot's defaults, or set its environment:",
            f"  env: {{{', '.join(f'{name}: {text}' for name, text in result.env.items())}}}    # in its league entry",
            f"  arena submit {shell_word(bot)} --to DIR {variables}",
        )


def _meaning(result: Tuning, interrupted: bool) -> str:
    if result.verdict == "better":
        return "the tuned values beat the starting ones."
    if result.verdict == "worse":
        return f"no gain. The tuned values lose to the starting ones. {_KEEP}"
    if result.verdict == "equal" and result.test:
        return f"no gain. The score is within {100 * result.test.margin:g} points of 50%. {_KEEP}"
    if result.verdict == "equal":
        return f"no gain. The search ended where it began. {_KEEP}"
    if not (result.test and result.test.games):
        return "these values have not been tested."
    return "the games so far cannot tell." if interrupted else f"no gain was proven. {_KEEP}"


def _faults(result: Tuning) -> str:
    in_test = result.test.faults if result.test else {}
    counts = {
        "in the search": result.forfeits,
        "of tuned in the test": in_test.get("new"),
        "of start in the test": in_test.get("old"),
    }
    return ", ".join(f"{number:,} {where}" for where, number in counts.items() if number)


def _how_to_go_on(interrupted: bool, fresh: bool) -> str:
    command = "the same command without --fresh" if fresh else "the same command"
    return f"{command} goes on from there" + ("" if interrupted else ", with --for or a larger --max-games")

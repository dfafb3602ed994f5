"""What its author should know of a tuning, beside the verdict."""

from collections.abc import Sequence

from arena.common.text import listing
from arena.league.bots.cache import load_tree
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.parameters import Values, as_text
from arena.workbench.tune.subject import Subject
from arena.workbench.tune.trial_values import OPENING

_NEAR_AN_END = 0.05


def on_kinds(subject: Subject) -> str:
    """Which parameters are whole, since 1:0:2 may well have been meant for any number in between."""
    whole = [parameter for parameter in subject.parameters if parameter.is_whole]
    real = [parameter.name for parameter in subject.parameters if not parameter.is_whole]
    lines = []
    if whole:
        first = whole[0]
        lines.append(
            f"Whole numbers: {', '.join(parameter.name for parameter in whole)}. For values in between, write a "
            f"decimal point, as in {first.name}={first.start}.0:{first.low}:{first.high}."
        )
    if real:
        lines.append(f"Real numbers: {', '.join(real)}. For whole ones, write START, LOW and HIGH with no point.")
    return "\n".join(lines)


def on_missing_names(subject: Subject) -> str:
    """A name may be put together as the bot runs, so this proves nothing."""
    program = subject.bot.program
    texts = [" ".join([program.recipe.run or "", *program.args]).encode()]
    if subject.bot.has_files:
        texts += [content for content in load_tree(program.source).values() if isinstance(content, bytes)]
    if missing := [name for name in subject.start if not any(name.encode() in text for text in texts)]:
        return (
            f"The files of {subject.bot.name} never mention {listing(missing)}. Check the spelling: the bot has to "
            "read each parameter from the environment variable of that name."
        )
    return ""


def on_same_play(subject: Subject, trials: Sequence[Trial]) -> str:
    opening = trials[:OPENING]
    if len(opening) < OPENING or len({trial.play for trial in opening}) > 1 or opening[0].forfeits:
        return ""
    return (
        f"{subject.bot.name} seems to ignore its parameters: in the same {opening[0].games} games it made the same "
        "moves with the starting values as at the ends of the ranges. Check that it reads them from the environment."
    )


def on_ends(subject: Subject, best: Values) -> str:
    at_an_end = [
        f"{parameter.name}={as_text(best[parameter.name])}"
        for parameter in subject.parameters
        if not parameter.is_whole and abs(parameter.position_of(best[parameter.name]) - 0.5) > 0.5 - _NEAR_AN_END
    ]
    return f"Near the end of its range: {listing(at_an_end)}. A wider range may gain more." if at_an_end else ""


def on_earlier_tests(tests: int) -> str:
    if tests < 2:
        return ""
    return (
        f"This tuning has now tested {tests} sets of values, each on its own deals. Each test can be wrong by chance, "
        "so going on until one says better would make a narrow gain less sure than its interval says."
    )

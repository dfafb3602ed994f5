"""Write the cautions that a bot's author should read beside a tuning's verdict.

Each function returns an empty text if it has nothing to say.
"""

from collections.abc import Sequence

from arena.common.text import format_list
from arena.league.bots.cache import load_tree
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.parameters import Values, format_number
from arena.workbench.tune.spec import TuningSpec
from arena.workbench.tune.value_planner import OPENING_TRIALS

_RANGE_END_SHARE = 0.05
"""A value is near the end of its range if it is within this share of the range from either end."""


def describe_number_kinds(spec: TuningSpec) -> str:
    """Say which parameters are whole numbers, because an author who writes 1:0:2 may expect fractions too."""
    whole = [parameter for parameter in spec.parameters if parameter.is_whole]
    real = [parameter.name for parameter in spec.parameters if not parameter.is_whole]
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


def describe_missing_names(spec: TuningSpec) -> str:
    """Say which parameters the bot's files and command never mention.

    This is only a caution, because a bot may build a variable's name while it runs.
    """
    program = spec.bot.program
    texts = [" ".join([program.recipe.run or "", *program.args]).encode()]
    if spec.bot.has_files:
        texts += [content for content in load_tree(program.source).values() if isinstance(content, bytes)]
    missing = [name for name in spec.start if not any(name.encode() in text for text in texts)]
    if missing:
        return (
            f"The files of {spec.bot.name} never mention {format_list(missing)}. Check the spelling: the bot has to "
            "read each parameter from the environment variable of that name."
        )
    return ""


def describe_ignored_parameters(spec: TuningSpec, trials: Sequence[Trial]) -> str:
    """Say that the bot seems to ignore its parameters, if it made the same moves in all the opening trials."""
    opening = trials[:OPENING_TRIALS]
    if len(opening) < OPENING_TRIALS or len({trial.play for trial in opening}) > 1 or opening[0].forfeits:
        return ""
    return (
        f"{spec.bot.name} seems to ignore its parameters: in the same {opening[0].games} games it made the same "
        "moves with the starting values as at the ends of the ranges. Check that it reads them from the environment."
    )


def describe_values_near_ends(spec: TuningSpec, best: Values) -> str:
    """Say which real parameters ended near an end of their range."""
    near_ends = []
    for parameter in spec.parameters:
        value = best[parameter.name]
        if not parameter.is_whole and abs(parameter.position_of(value) - 0.5) > 0.5 - _RANGE_END_SHARE:
            near_ends.append(f"{parameter.name}={format_number(value)}")
    return f"Near the end of its range: {format_list(near_ends)}. A wider range may gain more." if near_ends else ""


def describe_repeated_tests(tests: int) -> str:
    if tests < 2:
        return ""
    return (
        f"This tuning has now tested {tests} sets of values, each on its own deals. Each test can be wrong by chance, "
        "so going on until one says better would make a narrow gain less sure than its interval says."
    )

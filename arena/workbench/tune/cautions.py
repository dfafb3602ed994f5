"""Write the cautions that a bot's author should read beside a tuning's verdict.

Each function returns an empty text if it has nothing to say.
"""

from collections.abc import Mapping, Sequence

from arena.common.system.programs import quote_for_shell
from arena.common.text import format_list
from arena.league.bots.cache import load_tree
from arena.league.bots.spec import BotSpec, Recipe
from arena.sdk.builtin import PREFIX, builtin_bots
from arena.workbench.tune.journal import Trial, mean_score
from arena.workbench.tune.parameters import Values, format_number
from arena.workbench.tune.spec import TuningSpec
from arena.workbench.tune.value_planner import OPENING_TRIALS

_RANGE_END_SHARE = 0.05
"""A value is near the end of its range if it is within this share of the range from either end."""
_ONE_SIDED_SCORE = 0.9
_MIN_GAMES_TO_JUDGE_AN_OPPONENT = 40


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


def describe_one_sided_opponents(spec: TuningSpec, trials_by_opponent: Mapping[str, Sequence[Trial]]) -> str:
    """Say which opponents the bot nearly always beats or loses to, and name better ones. The keys are versions."""
    sentences = []
    for opponent in spec.opponents:
        # The later trials are the ones near the values that were found. Forfeits have their own warning.
        trials = trials_by_opponent[opponent.version]
        trials = [trial for trial in trials[len(trials) // 2 :] if not trial.forfeits]
        if sum(trial.games for trial in trials) < _MIN_GAMES_TO_JUDGE_AN_OPPONENT:
            continue
        score = mean_score(trials)
        if 1 - _ONE_SIDED_SCORE < score < _ONE_SIDED_SCORE:
            continue
        advice = f"its own default values, with `--against {quote_for_shell(spec.bot.origin)}`"
        if closer := _builtins_beyond(opponent, spec, stronger=score > 0.5):
            advice += f", or one of {', '.join(closer)}"
        sentences.append(
            f"{spec.bot.name} scores {score:.0%} against {opponent.name}, so those games say little about which values "
            f"are better. Tune against an opponent of about its own strength: {advice}."
        )
    return " ".join(sentences)


def _builtins_beyond(opponent: BotSpec, spec: TuningSpec, stronger: bool) -> list[str]:
    """Return the built-in bots that are stronger, or weaker, than this opponent, if it is a built-in bot too."""
    builtins = builtin_bots(spec.setup.game.load())  # The weakest is first.
    names = [PREFIX + name for name in builtins]
    for position, target in enumerate(builtins.values()):
        if opponent.program.recipe == Recipe("builtin", target):
            return names[position + 1 :] if stronger else names[:position]
    return []


def describe_values_near_ends(spec: TuningSpec, best: Values) -> str:
    """Say which real parameters ended near an end of their range."""
    near_ends = []
    for parameter in spec.parameters:
        value = best[parameter.name]
        if not parameter.is_whole and abs(parameter.position_of(value) - 0.5) > 0.5 - _RANGE_END_SHARE:
            near_ends.append(f"{parameter.name}={format_number(value)}")
    return (
        f"These values are near the end of their range: {format_list(near_ends)}. A wider range may gain more."
        if near_ends
        else ""
    )


def describe_repeated_tests(tests: int) -> str:
    if tests < 2:
        return ""
    return (
        f"This tuning has now tested {tests} sets of values, each in its own games. Each test can be wrong by chance, "
        "so after many tests, a small gain is less sure than its interval says."
    )

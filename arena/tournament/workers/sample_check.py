"""Check whether the host is to blame when a bot does not build or start.

The bot is blamed only if arena's own samples for its language and its build system do build and start on this host.
"""

import hashlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from arena.common.limits import Limits, format_duration
from arena.common.system.locks import locking
from arena.games.registry import DEFAULT_GAME, find_game
from arena.league.bots.cache import cache_folder, load_tree
from arena.league.bots.spec import BotSpec, Program, Recipe, UnusableBotError
from arena.league.bots.tree import Tree
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat
from arena.sandbox.command import Command
from arena.submissions.building import seal
from arena.submissions.building.build import BuildSettings, build
from arena.submissions.languages.detection import detect_recipe
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.samples import LANGUAGE_SAMPLES, PROJECT_SAMPLES, Sample
from arena.submissions.languages.toolchains import MissingToolchainError, find_tool

_built_in_this_run: set[tuple[Sample, BuildSettings]] = set()


def check_samples(bot: BotSpec, settings: BuildSettings, limits: Limits) -> str | None:
    """Build and start the samples that are like the bot. Return what is wrong with this host if one fails."""
    game = find_game(DEFAULT_GAME).load()  # The samples are the kits of this game.
    for sample in _samples_like(bot):
        try:
            with (
                build_sample(sample, settings) as command,
                closing(ProcessSeat.for_command(command, game, limits)) as seat,
            ):
                seat.greet()
        except MissingToolchainError:
            if sample in LANGUAGE_SAMPLES.values():
                raise
            # A project's sample may need a tool that this bot does not.
        except UnusableBotError as error:
            return _failure_message(sample, "build", str(error))
        except BotFault as fault:
            return _failure_message(sample, f"start{_describe_tight_limits(limits)}", fault.detail)
    return None


@contextmanager
def build_sample(sample: Sample, settings: BuildSettings) -> Iterator[Command]:
    """Build a sample, and yield the command that starts it.

    A build from an earlier run proves nothing about the host today, so it is not reused. Raise an error if the sample
    cannot be built or its toolchain is missing.
    """
    bot, files = sample_bot(sample)
    already_built = (sample, settings) in _built_in_this_run
    with locking(cache_folder("builds") / f"{sample.key}-kit.lock"):
        command = build(bot, settings, lambda folder: already_built and seal.is_intact(folder), files).command
        _built_in_this_run.add((sample, settings))
        yield command


def _failure_message(sample: Sample, step: str, detail: str) -> str:
    return (
        f"This host cannot {step} arena's own {sample.description}, so the {sample.title} bots are not the cause. Fix "
        "or replace its toolchain, or add what that needs to the league's `allow_read`; `arena doctor` tries it "
        f"again.\nIts failure: {detail}"
    )


def _samples_like(bot: BotSpec) -> list[Sample]:
    """Return the samples for the bot's languages, and then those for each build system that it may use."""
    samples = [LANGUAGE_SAMPLES[language] for language in _languages_to_check(bot)]
    recipe: Recipe | None = bot.program.recipe
    while recipe and not bot.problem:
        if recipe.project:
            samples.append(PROJECT_SAMPLES[recipe.project])
        recipe = recipe.fallback
    return list(dict.fromkeys(samples))


def _languages_to_check(bot: BotSpec) -> list[str]:
    recipe = bot.program.recipe
    if bot.problem:
        return []
    if recipe.language == "builtin":
        return ["python"]
    if recipe.build is None and recipe.language != "custom":
        return [recipe.language]
    source_languages = set(map(language_of, load_tree(bot.program.source)))
    return [name for name in LANGUAGES if name in source_languages and all(map(find_tool, LANGUAGES[name].tool_names))]


def _describe_tight_limits(limits: Limits) -> str:
    """Return a clause that names the league's limits if either is below the default. Otherwise return ""."""
    if limits.startup_ms >= Limits.startup_ms and limits.memory_mb >= Limits.memory_mb:
        return ""
    return f", within the league's {format_duration(limits.startup_ms)} and {limits.memory_mb} MB,"


def sample_bot(sample: Sample) -> tuple[BotSpec, Tree]:
    """Return a sample as a bot. Its source has its own name, so it never shares a build with a student's kit."""
    tree = sample.files()
    source = hashlib.sha256(f"kit:{sample.key}".encode()).hexdigest()
    return BotSpec(sample.description, Program(detect_recipe(tree), source)), tree

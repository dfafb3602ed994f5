"""Check whether the host is to blame when a bot does not build or start.

The bot is blamed only if arena's own starter kit for its language does build and start on this host.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

from arena.common.limits import Limits, format_duration
from arena.common.system.locks import locking
from arena.games.registry import DEFAULT_GAME, find_game
from arena.league.bots.cache import cache_folder, load_tree
from arena.league.bots.spec import BotSpec, Program, UnusableBotError
from arena.league.bots.tree import Tree
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat
from arena.sandbox.command import Command
from arena.submissions.building import seal
from arena.submissions.building.build import BuildSettings, build
from arena.submissions.languages.detection import detect_recipe
from arena.submissions.languages.kits import kit_tree
from arena.submissions.languages.registry import LANGUAGES, language_of
from arena.submissions.languages.toolchains import MissingToolchainError, find_on_host, find_tool, is_known_tool

# This matches the messages of sh, bash and make for a missing program.
_PROGRAM_NOT_FOUND = re.compile(
    r"([\w+][\w+.-]{0,40}): (?:not found|command not found|No such file or directory)$", re.MULTILINE
)
_OTHER_BUILD_TOOLS = re.compile(r"(gcc|g\+\+|clang|clang\+\+)(-\d+)?|ninja|mvn|gradle|yarn|pnpm")
_TOOLCHAIN_TOO_OLD = re.compile(
    r"requires go >=|invalid go version|module requires Go|lock file version|requires rustc"
    r"|feature `edition\d+` is required|CMake [\d.]+ or higher is required|preview feature and (is|are) disabled"
)
_NO_CORECLR = "Failed to create CoreCLR"

_built_in_this_run: set[tuple[str, BuildSettings]] = set()


def find_missing_host_feature(failure: str, settings: BuildSettings) -> str | None:
    """Return a message if a bot's failure names something that this host lacks. Otherwise return None.

    This is only a hint, because the bot could have printed those words itself.
    """
    for program in _PROGRAM_NOT_FOUND.findall(failure):
        if (is_known_tool(program) or _OTHER_BUILD_TOOLS.fullmatch(program)) and not find_on_host(program):
            return str(MissingToolchainError(program))
    if _TOOLCHAIN_TOO_OLD.search(failure):
        return "This host's toolchain seems older than the one that it was written for."
    if _NO_CORECLR in failure and settings.isolation and not settings.isolation.namespaces:
        return "This host has no namespaces, so .NET cannot build, or start from a script. `arena doctor` has the fix."
    return None


def check_starter_kits(bot: BotSpec, settings: BuildSettings, limits: Limits) -> str | None:
    """Build and start the kit of each of the bot's languages. Return what is wrong with this host if one fails."""
    game = find_game(DEFAULT_GAME).load()  # The kits are written for this game.
    for language in _languages_to_check(bot):
        try:
            with (
                build_kit(language, settings) as command,
                closing(ProcessSeat.for_command(command, game, limits)) as seat,
            ):
                seat.greet()
        except UnusableBotError as error:
            return _kit_failure_message(language, "build", str(error))
        except BotFault as fault:
            return _kit_failure_message(language, f"start{_describe_tight_limits(limits)}", fault.detail)
    return None


@contextmanager
def build_kit(language: str, settings: BuildSettings) -> Iterator[Command]:
    """Build a language's starter kit, and yield the command that starts it.

    A build from an earlier run proves nothing about the host today, so it is not reused. Raise an error if the kit
    cannot be built or its toolchain is missing.
    """
    bot, files = kit_bot(language)
    already_built = (language, settings) in _built_in_this_run
    with locking(cache_folder("builds") / f"{language}-kit.lock"):
        command = build(bot, settings, lambda folder: already_built and seal.is_intact(folder), files).command
        _built_in_this_run.add((language, settings))
        yield command


def _kit_failure_message(language: str, step: str, detail: str) -> str:
    title = LANGUAGES[language].title
    return (
        f"This host cannot {step} arena's own {title} kit, so no {title} bot is to blame. Fix or replace its "
        f"toolchain, or add what that needs to the league's `allow_read`; `arena doctor` tries it again.\n"
        f"The kit's failure: {detail}"
    )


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


def kit_bot(language: str) -> tuple[BotSpec, Tree]:
    """Return a starter kit as a bot. Its source has its own name, so it never shares a build with a student's kit."""
    tree = kit_tree(language)
    source = hashlib.sha256(f"kit:{language}".encode()).hexdigest()
    return BotSpec(f"{language} kit", Program(detect_recipe(tree), source)), tree

"""Define the job that admits a bot: it builds and starts the bot before any game, and chooses its recipe."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from arena.league.bots.cache import load_tree
from arena.league.bots.description import describe_fallback, with_program_description
from arena.league.bots.spec import BotSpec, Recipe, UnusableBotError
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat
from arena.submissions.building.build import BuildSettings, BuiltBot, build
from arena.submissions.languages.toolchains import MissingToolchainError, is_known_tool
from arena.tournament.workers.jobs import Conditions, Refusal, remember_build, require_untouched, with_bot_env, with_env
from arena.tournament.workers.missing_parts import find_missing_part
from arena.tournament.workers.reuse import keep_admission_process
from arena.tournament.workers.sample_check import check_samples

_MAX_START_ATTEMPTS = 2


@dataclass(frozen=True)
class Admission:
    """An admission is the result of trying a bot. It has a refusal if the bot cannot play."""

    bot: BotSpec
    """The bot has the recipe that worked, if any did."""
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Admit:
    """This job builds a bot, or checks its earlier build, and sends it `hello`.

    If the bot's recipe fails, its fallback recipes are tried in turn.
    """

    bot: BotSpec
    conditions: Conditions
    greet: bool = True

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Admission:
        settings = self.conditions.build_settings()
        first_recipe = self.bot.program.recipe
        outcome = self._try_recipe(first_recipe, settings)
        if isinstance(outcome, Recipe):
            return Admission(self.bot.with_recipe(outcome))
        fallback = first_recipe.fallback
        obstacle = ""
        while fallback:
            recipe = self._try_recipe(fallback, settings)
            if isinstance(recipe, Recipe):
                return Admission(
                    self.bot.with_recipe(recipe.with_notes(describe_fallback(first_recipe, outcome.detail)))
                )
            obstacle = "" if recipe.blame == "bot" else recipe.detail
            fallback = fallback.fallback
        return Admission(self.bot, self._assign_blame(outcome, obstacle, settings))

    def _try_recipe(self, recipe: Recipe, settings: BuildSettings) -> Recipe | Refusal:
        """Build and start the bot with this recipe. Return the final recipe if that works, or else the refusal."""
        bot = self.bot.with_recipe(recipe)
        try:
            built = build(with_env(bot, {}), settings)
        except UnusableBotError as error:
            return Refusal("build", str(error), error.blame)
        except MissingToolchainError as missing:
            # If only the submission names the missing program, that may be its author's mistake.
            host_is_to_blame = is_known_tool(missing.program) or bot.commands_from_league
            return Refusal("build", str(missing), "host" if host_is_to_blame else "unclear")
        if refusal := self._try_to_start(with_bot_env(bot, built)):
            require_untouched(bot, built)
            return refusal
        settled = replace(built.recipe, fallback=None, is_settled=True)
        remember_build(bot.with_recipe(settled), settings, built)
        return settled

    def _try_to_start(self, built: BuiltBot) -> Refusal | None:
        """Start the bot and send it `hello`. Return a refusal only if every attempt fails."""
        game = self.conditions.game.load()
        if not self.greet:
            return None
        refusal = None
        for _ in range(_MAX_START_ATTEMPTS):
            with closing(ProcessSeat.for_command(built.command, game, self.conditions.limits)) as seat:
                try:
                    seat.greet()
                    keep_admission_process(seat, self.bot.version, built, self.conditions.reuse)
                    return None
                except BotFault as fault:
                    refusal = Refusal(fault.kind, fault.detail)
        return refusal

    def _assign_blame(self, refusal: Refusal, obstacle: str, settings: BuildSettings) -> Refusal:
        """Check whether the host caused a failure that looks like the bot's, and return the final refusal.

        `obstacle` says why this host could not try the bot's last fallback, if it could not.
        """
        if refusal.blame != "bot" or self.bot.problem:
            return refusal
        if cause := check_samples(self.bot, settings, self.conditions.limits):
            return Refusal(refusal.kind, cause, "host")
        detail = with_program_description(refusal.detail, self.bot.program)
        files = load_tree(self.bot.program.source) if self.bot.has_files else {}
        if missing := find_missing_part(refusal.detail, files, settings) or obstacle:
            return Refusal(refusal.kind, f"{missing}\n{detail}", "unclear")
        return Refusal(refusal.kind, detail)

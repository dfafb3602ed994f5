"""The job that tries a bot before it plays, and settles its recipe."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from arena.league.bots.account import why_it_fell_back, with_account
from arena.league.bots.spec import BotSpec, Recipe, Unusable
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat
from arena.submissions.building.build import BuildSettings, Built, build
from arena.submissions.languages.toolchains import MissingToolchain, is_known
from arena.tournament.workers.jobs import Conditions, Refusal, remember_build, require_untouched, started_as, with_env
from arena.tournament.workers.kit_check import failure_of_its_kit, lack_that_it_tells_of
from arena.tournament.workers.reuse import keep_greeted

_GREETINGS = 2


@dataclass(frozen=True)
class Admission:
    bot: BotSpec
    """With the recipe that worked, if one did."""
    refusal: Refusal | None = None


@dataclass(frozen=True)
class Admit:
    """Build a bot, or check its earlier build, and greet it. Its fallbacks are tried in turn."""

    bot: BotSpec
    conditions: Conditions
    greet: bool = True

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Admission:
        settings, wanted = self.conditions.build_settings(), self.bot.program.recipe
        outcome = self._try(wanted, settings)
        if isinstance(outcome, Recipe):
            return Admission(self.bot.with_recipe(outcome))
        fallback = wanted.fallback
        while fallback:
            if isinstance(recipe := self._try(fallback, settings), Recipe):
                return Admission(self.bot.with_recipe(recipe.noting(why_it_fell_back(wanted, outcome.detail))))
            fallback = fallback.fallback
        return Admission(self.bot, self._with_its_blame(outcome, settings))

    def _try(self, recipe: Recipe, settings: BuildSettings) -> Recipe | Refusal:
        bot = self.bot.with_recipe(recipe)
        try:
            built = build(with_env(bot, {}), settings)
        except Unusable as problem:
            return Refusal("build", str(problem), problem.blame)
        except MissingToolchain as missing:
            # A program that only the submission names may be a slip of its author's.
            certain = is_known(missing.program) or bot.commands_from_league
            return Refusal("build", str(missing), "host" if certain else "unclear")
        if refusal := self._refusal_to_start(started_as(bot, built)):
            require_untouched(bot, built)
            return refusal
        settled = replace(built.recipe, fallback=None, is_settled=True)
        remember_build(bot.with_recipe(settled), settings, built)
        return settled

    def _refusal_to_start(self, built: Built) -> Refusal | None:
        game, refusal = self.conditions.game.load(), None
        for _ in range(_GREETINGS if self.greet else 0):
            with closing(ProcessSeat.running(built.command, game, self.conditions.limits)) as seat:
                try:
                    seat.greet()
                    keep_greeted(seat, self.bot.version, built, self.conditions.reuse)
                    return None
                except BotFault as fault:
                    refusal = Refusal(fault.kind, fault.detail)
        return refusal

    def _with_its_blame(self, refusal: Refusal, settings: BuildSettings) -> Refusal:
        if refusal.blame != "bot" or self.bot.problem:
            return refusal
        if cause := failure_of_its_kit(self.bot, settings, self.conditions.limits):
            return Refusal(refusal.kind, cause, "host")
        detail = with_account(refusal.detail, self.bot.program)
        if lack := lack_that_it_tells_of(refusal.detail, settings):
            return Refusal(refusal.kind, f"{lack}\n{detail}", "unclear")
        return Refusal(refusal.kind, detail)

"""Give a built-in bot the weights that it needs under a league's rules, so that it never fits them on its own clock.

The weights become part of the bot's program, which is stored with the results.
"""

from collections.abc import Sequence
from dataclasses import replace

from arena.common.progress import ProgressListener, progress_note
from arena.games.registry import GameSpec
from arena.league.bots.spec import BotSpec, BotWeights
from arena.tournament.fitting import FittingProgress, read_cached_weights


def provide_weights(bots: Sequence[BotSpec], game: GameSpec, listener: ProgressListener) -> list[BotSpec]:
    """Return the bots, each with the weights that it has for these rules, or else with cached or newly fitted ones."""
    return [_with_weights(bot, game, listener) if bot.language == "builtin" else bot for bot in bots]


def _with_weights(bot: BotSpec, game: GameSpec, listener: ProgressListener) -> BotSpec:
    program = bot.program
    fitter = game.load().bot_fitter(program.recipe.entry)
    if fitter is None or (program.weights and program.weights.key == fitter.key):
        return bot
    weights = None
    if fitter.steps:
        cache_key = [program.source, fitter.key]
        data = read_cached_weights(cache_key)
        if data is None:
            listener(progress_note(f"Fitting {bot.name} to this board. That is needed only once."))
            data = FittingProgress(game.name, fitter.steps, listener).fit_and_cache(cache_key, fitter.fit)
        weights = BotWeights(fitter.key, data)
    return replace(bot, program=replace(program, weights=weights))

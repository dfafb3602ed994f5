"""Answer the question "why do I lose?" from a bot's stored games."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress
from arena.league.bots.spec import BotSpec, Entry
from arena.league.setup import Setup
from arena.results.game_filter import GameFilter
from arena.results.ratings.cache import RatingCache
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.repeats import OPENINGS_ADVICE, RepeatFinder
from arena.results.ratings.tally import build_outcomes, tally_games
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_builtin, literal_path
from arena.submissions.named_bots import find_named_bots
from arena.tournament.admission import admit_all, conditions_for
from arena.tournament.stored_versions import require_sandbox_for_stored, restore_bot, stored_setup
from arena.tournament.workers.local import LocalPool
from arena.workbench.explain.explainer import Explainer, sample_games
from arena.workbench.explain.luck_and_play import LuckAndPlay
from arena.workbench.explain.result import Explanation

DEFAULT_GAMES = 500


@using_cache()
def explain(
    folder: str | os.PathLike[str],
    bot: str,
    *,
    seats: int | None = None,
    against: str | None = None,
    versus: str | os.PathLike[str] | None = None,
    max_games: int = DEFAULT_GAMES,
    workers: int | None = None,
    sandbox: bool = True,
    progress: ProgressListener | None = None,
) -> Explanation:
    """Find the choices that cost a stored version the most, as `arena explain` does.

    Its choices are compared with those of `versus`, which is a stored version, a path or a built-in bot. The default is
    the game's adviser: the built-in bot that the game's coach names for this purpose.
    """
    if not isinstance(bot, str):
        raise InputError(f"A bot to explain is its name or its version's id, as text, not {bot!r}.")
    if not isinstance(max_games, int) or max_games < 2:
        raise InputError(f"The number of games to review is {max_games!r}. Give a whole number, 2 or more.")
    listener = progress or ignore_progress
    store = StoreReader(Path(folder)).snapshot()
    stored = store.bot(bot)
    games = list(GameFilter(seats, against).games(store, stored))
    setup = stored_setup(store).relaxed(keep_sandbox=sandbox)
    secret = int(store.settings.seed)
    with LocalPool(workers) as pool:
        # Without `versus`, only a built-in bot plays, inside the worker's process. It needs no sandbox.
        conditions = conditions_for(setup, secret, sandbox=False)
        versus_bot = None
        if versus is not None:
            versus_bot = _find_versus_bot(store, os.fspath(versus), setup)
            [versus_bot], conditions = admit_all(pool, [versus_bot], setup, secret, listener)
        explainer = Explainer(store, setup, conditions, pool, listener, versus_bot)
        # With all the league's games, luck is taken out exactly as in the standings.
        is_in_standings = against is None and stored in store.playing()
        results = explain_results(store, stored, games, _league_outcomes(store, seats) if is_in_standings else None)
        [explanation] = explainer.add_reviews([(results, sample_games(games, max_games))])
    return explanation


def explain_results(
    store: StoreReader, bot: StoredBot, games: Sequence[StoredGame], outcomes: Outcomes | None = None
) -> Explanation:
    """Return the part of an explanation that needs no review of the bot's choices: its forfeits, luck and play.

    `outcomes` may hold other bots' games besides these, and names each bot by its version.
    """
    if outcomes is None:
        tally = tally_games(games)
        outcomes = build_outcomes([tally], {version: version for version in (bot.version, *tally.versions)})
    cautions = []
    if reason := store.settings.luck_left_in:
        outcomes = outcomes.with_luck_left_in()
        cautions = [f"Luck is left in: {reason}."]
    elif outcomes.games_without_luck:
        cautions = ["The luck of some games is left in. The next `arena run` measures it, if the game can."]
    forfeits = sum(any(game.versions[fault.player] == bot.version for fault in game.faults) for game in games)
    results = LuckAndPlay(outcomes).split_result(bot.version)
    if results and RepeatFinder().add_stored_games(store, bot.version).repeated_opponents(bot.version):
        results["play_interval"] = [0.0, 1.0]
        cautions.append(f"Against some bots it only repeated the same games, so no figure is sure. {OPENINGS_ADVICE}")
    return Explanation(bot.name, bot.version, len(games), forfeits, results, cautions=cautions)


def _league_outcomes(store: StoreReader, seats: int | None) -> Outcomes:
    return RatingCache(store).outcomes({bot.version: bot.version for bot in store.playing()}, seats)


def _find_versus_bot(store: StoreReader, reference: str, setup: Setup) -> BotSpec:
    """Return the bot that `--versus` names.

    A stored name wins over a path, because the ladder's `my_bot` often differs from what that folder holds today.
    """
    entry = Entry(reference)
    if is_builtin(entry) or (store.find_bot(reference) is None and literal_path(entry)):
        return find_named_bots([entry], setup)[0]
    require_sandbox_for_stored(store.bot(reference), store, setup)
    return restore_bot(store, store.bot(reference), setup, "Give --versus the bot's path instead.")

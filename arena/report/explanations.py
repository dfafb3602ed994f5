"""Explain each bot's play for the report, within a budget of games, and keep only what may be published."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress, progress_note
from arena.report.aliases import Aliases
from arena.report.site.public import CostlyChoice, Highlight, PublicExplanation
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.sdk.builtin import PREFIX
from arena.tournament.admission import conditions_for
from arena.tournament.stored_versions import stored_setup
from arena.tournament.workers.local import LocalPool
from arena.workbench.explain.api import explain_results
from arena.workbench.explain.explainer import Explainer, sample_games
from arena.workbench.explain.luck_and_play import LuckAndPlay
from arena.workbench.explain.result import Explanation, Row

_TOTAL_GAME_BUDGET = 1600
_MAX_GAMES_PER_BOT = 200
_MIN_GAMES_PER_BOT = 40
"""A review of fewer games would show almost nothing."""
_MAX_QUICK_SEATS = 4
"""Tables up to this size are quick to review. A game of eight takes over ten times as long."""
_MAX_EXAMPLES = 3

_COST_KEYS = ("kind", "differed", "cost", "cost_interval", "clear")
_STATISTIC_KEYS = ("name", "value", "field", "clear")
_RESULT_KEYS = ("result", "play", "play_interval", "luck", "share_of_luck")


def publish_explanations(
    store: StoreReader, standings: Standings, aliases: Aliases, games_per_bot: int | None, listener: ProgressListener
) -> tuple[dict[str, PublicExplanation], dict[str, list[int]]]:
    """Return each bot's explanation, and the ids of its example games. Both are keyed by public name.

    If `games_per_bot` is None, the number of games to review is chosen to fit the budget.
    """
    outcomes = standings.scored_outcomes
    luck_and_play = LuckAndPlay(outcomes)
    explanations = [
        Explanation(name, version, games=0, results=luck_and_play.split_result(name))
        for name, version in zip(outcomes.names, standings.versions, strict=True)
    ]
    sizes = store.settings.seats
    if games_per_bot is None:
        sizes = tuple(size for size in sizes if size <= _MAX_QUICK_SEATS) or sizes[:1]
        games_per_bot = _default_games_per_bot(len(explanations), max(sizes, default=0))
    if games_per_bot:
        try:
            explanations = _add_reviews(
                store, explanations, _sample_game_ids(standings, games_per_bot, sizes), aliases, listener
            )
        except InputError as error:  # The game is a plug-in that was removed or has changed.
            listener(progress_note(f"The bots' pages do not review their choices. {error}"))
    examples = {explanation.bot: _example_game_ids(explanation) for explanation in explanations}
    return {explanation.bot: _public_explanation(explanation, aliases, sizes) for explanation in explanations}, examples


def publish_explanation(store: StoreReader, bot: StoredBot, aliases: Aliases) -> tuple[PublicExplanation, list[int]]:
    """Return one version's explanation and the ids of its example games, even if the version no longer plays.

    This uses only one core.
    """
    games = [_with_public_names(aliases, game) for game in store.games_of(bot)]
    with LocalPool(1) as pool:
        sample = explain_results(store, bot, games), sample_games(games, _MAX_GAMES_PER_BOT)
        [explanation] = _explainer(store, pool, ignore_progress).add_reviews([sample])
    return _public_explanation(explanation, aliases, store.settings.seats), _example_game_ids(explanation)


def _example_game_ids(explanation: Explanation) -> list[int]:
    return [example["game"] for example in explanation.examples[:_MAX_EXAMPLES]]


def _with_public_names(aliases: Aliases, game: StoredGame) -> StoredGame:
    return replace(game, bots=[*map(aliases.name, game.bots)])


def _explainer(store: StoreReader, pool: LocalPool, listener: ProgressListener) -> Explainer:
    setup = stored_setup(store)
    # No sandbox is needed, because only a built-in bot plays, inside the worker's process.
    conditions = conditions_for(setup, int(store.settings.seed), sandbox=False)
    return Explainer(store, setup, conditions, pool, listener)


def _default_games_per_bot(bots: int, seats: int) -> int:
    """Return how many games of each bot fit the budget, or 0 if that is too few to be useful."""
    budget = _TOTAL_GAME_BUDGET / max(1, seats / _MAX_QUICK_SEATS) ** 3
    games = min(_MAX_GAMES_PER_BOT, int(budget / max(1, bots)))
    return games if games >= _MIN_GAMES_PER_BOT else 0


def _sample_game_ids(standings: Standings, max_games: int, sizes: tuple[int, ...]) -> dict[str, list[int]]:
    """Return the ids of the games to review, by version."""
    blocks = [block for block in standings.outcomes.blocks if block.seats in sizes]
    samples = {}
    for bot, version in enumerate(standings.versions):
        ids = [game for block in blocks for game in block.ids[np.any(block.bots == bot, axis=1)].tolist()]
        samples[version] = sample_games(sorted(ids), max_games)
    return samples


def _add_reviews(
    store: StoreReader,
    explanations: list[Explanation],
    samples: Mapping[str, list[int]],
    aliases: Aliases,
    listener: ProgressListener,
) -> list[Explanation]:
    game_ids = {game for sample in samples.values() for game in sample}
    games = {game.id: _with_public_names(aliases, game) for game in store.games_by_id(game_ids)}
    with LocalPool() as pool:
        explainer = _explainer(store, pool, listener)
        requests = []
        for explanation in explanations:
            sampled = [games[game_id] for game_id in samples[explanation.version]]
            requests.append((explanation, sampled))
        return explainer.add_reviews(requests)


def _public_example(example: Row, explanation: Explanation, aliases: Aliases) -> Highlight:
    played, better = example["in_words"]
    adviser = str(explanation.versus).removeprefix(PREFIX)
    choice = CostlyChoice(example["player"], example["move"], played, better, adviser, example["cost"])
    return Highlight(aliases.game(example["game"]), f"It chose: {played}", example["move"], choice)


def _public_explanation(explanation: Explanation, aliases: Aliases, sizes: tuple[int, ...]) -> PublicExplanation:
    splits = {
        "Where they differ, it": explanation.by_difference,
        "Decision": explanation.by_decision,
        "Position": explanation.by_position,
    }
    differs = bool(explanation.total and explanation.total["differed"])
    return PublicExplanation(
        results=explanation.results and {key: explanation.results[key] for key in _RESULT_KEYS},
        reviewed=explanation.reviewed,
        sizes=sizes,
        versus=explanation.versus,
        findings=explanation.findings,
        costs={
            title: [{key: row[key] for key in _COST_KEYS} for row in rows]
            for title, rows in splits.items()
            if rows and differs
        },
        examples=[_public_example(example, explanation, aliases) for example in explanation.examples[:_MAX_EXAMPLES]],
        statistics=[{key: row[key] for key in _STATISTIC_KEYS} for row in explanation.statistics],
    )

"""Each bot's explanation for the report, within a budget of games, and with only what may be published."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from arena.common.errors import InputError
from arena.common.progress import Listener, ignore, note
from arena.report.aliases import Aliases
from arena.report.site.public import Highlight, PublicExplanation
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot, StoredGame
from arena.tournament.admission import conditions_for
from arena.tournament.stored_versions import stored_setup
from arena.tournament.workers.local import LocalPool
from arena.workbench.explain.api import from_results
from arena.workbench.explain.explainer import Explainer, sample_of
from arena.workbench.explain.luck_and_play import LuckAndPlay
from arena.workbench.explain.result import Explanation

_GAMES_IN_ALL = 1600
_MOST_GAMES_A_BOT = 200
_FEWEST_GAMES_A_BOT = 40
"""Fewer would show next to nothing."""
_QUICK_TABLE = 4
"""A game of eight takes over ten times as long to review."""
_EXAMPLES = 3

_COST_KEYS = ("kind", "differed", "cost", "cost_interval", "clear")
_STATISTIC_KEYS = ("name", "value", "field", "clear")
_RESULT_KEYS = ("result", "play", "play_interval", "luck", "share_of_luck")


def publish_explanations(
    store: StoreReader, standings: Standings, aliases: Aliases, games_a_bot: int | None, listener: Listener
) -> tuple[dict[str, PublicExplanation], dict[str, list[int]]]:
    """Each bot's, and the ids of its examples' games. Both are by public name."""
    outcomes = standings.scored_outcomes
    split = LuckAndPlay(outcomes)
    found = [
        Explanation(name, version, games=0, results=split.of(name))
        for name, version in zip(outcomes.names, standings.versions, strict=True)
    ]
    sizes = store.settings.seats
    if games_a_bot is None:
        sizes = tuple(size for size in sizes if size <= _QUICK_TABLE) or sizes[:1]
        games_a_bot = _usual_games(len(found), max(sizes, default=0))
    if games_a_bot:
        try:
            found = _reviewed(store, found, _samples(standings, games_a_bot, sizes), aliases, listener)
        except InputError as error:  # The game is a plug-in that has gone or changed.
            listener(note(f"The bots' pages do not review their choices. {error}"))
    examples = {each.bot: [example["game"] for example in each.examples[:_EXAMPLES]] for each in found}
    return {each.bot: _public(each, aliases, sizes) for each in found}, examples


def publish_explanation(store: StoreReader, bot: StoredBot, aliases: Aliases) -> tuple[PublicExplanation, list[int]]:
    """One version's, even if it no longer plays, and the ids of its examples' games. It takes one core."""
    games = [_under(aliases, game) for game in store.games_of(bot)]
    with LocalPool(1) as pool:
        sample = from_results(store, bot, games), sample_of(games, _MOST_GAMES_A_BOT)
        [found] = _explainer(store, pool, ignore).completed([sample])
    return _public(found, aliases, store.settings.seats), [each["game"] for each in found.examples[:_EXAMPLES]]


def _under(aliases: Aliases, game: StoredGame) -> StoredGame:
    return replace(game, bots=[*map(aliases.name, game.bots)])


def _explainer(store: StoreReader, pool: LocalPool, listener: Listener) -> Explainer:
    setup = stored_setup(store)
    conditions = conditions_for(setup, int(store.settings.seed), sandbox=False)  # Only a built-in plays, in-process.
    return Explainer(store, setup, conditions, pool, listener)


def _usual_games(bots: int, seats: int) -> int:
    in_all = _GAMES_IN_ALL / max(1, seats / _QUICK_TABLE) ** 3
    games = min(_MOST_GAMES_A_BOT, int(in_all / max(1, bots)))
    return games if games >= _FEWEST_GAMES_A_BOT else 0


def _samples(standings: Standings, most: int, sizes: tuple[int, ...]) -> dict[str, list[int]]:
    """Game ids, by version."""
    blocks, samples = [block for block in standings.outcomes.blocks if block.seats in sizes], {}
    for bot, version in enumerate(standings.versions):
        ids = [game for block in blocks for game in block.ids[np.any(block.bots == bot, axis=1)].tolist()]
        samples[version] = sample_of(sorted(ids), most)
    return samples


def _reviewed(
    store: StoreReader, found: list[Explanation], samples: Mapping[str, list[int]], aliases: Aliases, listener: Listener
) -> list[Explanation]:
    wanted = {game for own in samples.values() for game in own}
    games = {game.id: _under(aliases, game) for game in store.games_numbered(wanted)}
    with LocalPool() as pool:
        explainer = _explainer(store, pool, listener)
        return explainer.completed([(each, [games[game] for game in samples[each.version]]) for each in found])


def _public(found: Explanation, aliases: Aliases, sizes: tuple[int, ...]) -> PublicExplanation:
    splits = {
        "Where they differ, it": found.by_difference,
        "Decision": found.by_decision,
        "Position": found.by_position,
    }
    differs = bool(found.total and found.total["differed"])
    return PublicExplanation(
        results=found.results and {key: found.results[key] for key in _RESULT_KEYS},
        reviewed=found.reviewed,
        sizes=sizes,
        versus=found.versus,
        findings=found.findings,
        costs={
            title: [{key: row[key] for key in _COST_KEYS} for row in rows]
            for title, rows in splits.items()
            if rows and differs
        },
        examples=[
            Highlight(aliases.game(each["game"]), "{}, instead of {}".format(*each["in_words"]), each["move"])
            for each in found.examples[:_EXAMPLES]
        ],
        statistics=[{key: row[key] for key in _STATISTIC_KEYS} for row in found.statistics],
    )

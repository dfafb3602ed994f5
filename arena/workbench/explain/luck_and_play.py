"""Splits a bot's results into what the cards gave it and what it made of them."""

import numpy as np

from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Outcomes
from arena.workbench.explain.estimates import mean_of
from arena.workbench.explain.result import Row


class LuckAndPlay:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._raw = [block.results for block in outcomes.blocks]
        self._without_luck = results_without_luck(outcomes)

    def of(self, name: str) -> Row | None:
        """A bot with several seats in a game has the mean of them."""
        bot, parts = self._outcomes.names.index(name), []
        for block, raw, without_luck in zip(self._outcomes.blocks, self._raw, self._without_luck, strict=True):
            games = np.flatnonzero((block.bots == bot).any(axis=1))
            own = (block.bots[games] == bot) * block.shares[games]
            means = [(own * results[games]).sum(axis=1) for results in (raw, without_luck)]
            parts.append(np.stack([block.tables[games], block.luck[games].any(axis=1), *means]))
        if sum(part.shape[1] for part in parts) < 2:
            return None
        tables, measured, results, play = np.hstack(parts)
        mean_play, scatter = mean_of(play, tables), results.var()
        # Results that never vary say little of how they might: the rule of three.
        margin = max(mean_play.margin(), 3 / len(play))
        return {
            "result": round(float(results.mean()), 4),
            "play": round(mean_play.value, 4),
            "play_interval": [round(min(1.0, max(0.0, mean_play.value + side * margin)), 4) for side in (-1, 1)],
            "luck": round(float((results - play).mean()), 4) if measured.any() else None,
            "share_of_luck": round(max(0.0, float(1 - play.var() / scatter)), 2)
            if measured.any() and scatter
            else None,
        }

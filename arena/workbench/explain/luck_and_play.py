"""Split a bot's results into the part that came from luck and the part that came from its play."""

import numpy as np

from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Outcomes
from arena.workbench.explain.estimates import estimate_mean
from arena.workbench.explain.result import Row


class LuckAndPlay:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._raw = [block.results for block in outcomes.blocks]
        self._without_luck = results_without_luck(outcomes)

    def split_result(self, name: str) -> Row | None:
        """Return a bot's mean result, split into play and luck. Return None if it has fewer than two games.

        If the bot had several seats in a game, its result in that game is the mean over those seats.
        """
        bot = self._outcomes.names.index(name)
        parts = []
        for block, raw, without_luck in zip(self._outcomes.blocks, self._raw, self._without_luck, strict=True):
            games = np.flatnonzero((block.bots == bot).any(axis=1))
            seat_weights = (block.bots[games] == bot) * block.seat_weights[games]
            raw_means = (seat_weights * raw[games]).sum(axis=1)
            play_means = (seat_weights * without_luck[games]).sum(axis=1)
            # Each part has these four rows, and a column for each game.
            parts.append(np.stack([block.tables[games], block.luck[games].any(axis=1), raw_means, play_means]))
        if sum(part.shape[1] for part in parts) < 2:
            return None
        tables, has_luck, results, play = np.hstack(parts)
        mean_play = estimate_mean(play, tables)
        variance = results.var()
        # Results that never vary would give a margin of 0. The statistical "rule of three" gives a minimum of 3 / n.
        margin = max(mean_play.margin(), 3 / len(play))
        luck = share_of_luck = None
        if has_luck.any():
            luck = round(float((results - play).mean()), 4)
            if variance:
                share_of_luck = round(max(0.0, float(1 - play.var() / variance)), 2)
        return {
            "result": round(float(results.mean()), 4),
            "play": round(mean_play.value, 4),
            "play_interval": [round(min(1.0, max(0.0, mean_play.value + sign * margin)), 4) for sign in (-1, 1)],
            "luck": luck,
            "share_of_luck": share_of_luck,
        }

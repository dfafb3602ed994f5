"""Split a bot's results into the part that came from luck and the part that came from its play."""

import numpy as np

from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.scores import clamp_score, margins_of_mean_results
from arena.workbench.explain.result import Row


class LuckAndPlay:
    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes = outcomes
        self._raw = [block.results for block in outcomes.blocks]
        self._without_luck = results_without_luck(outcomes)
        self._margins = margins_of_mean_results(outcomes, self._without_luck)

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
            # Each part has these three rows, and a column for each game.
            parts.append(np.stack([block.luck[games].any(axis=1), raw_means, play_means]))
        if sum(part.shape[1] for part in parts) < 2:
            return None
        has_luck, results, play = np.hstack(parts)
        # With luck taken out, the mean of a bot that nearly always wins can pass 1, which its true mean cannot.
        mean_play = clamp_score(float(play.mean()))
        variance = results.var()
        luck = share_of_luck = None
        if has_luck.any():
            luck = round(float(results.mean()) - mean_play, 4)
            if variance:
                share_of_luck = round(max(0.0, float(1 - play.var() / variance)), 2)
        return {
            "result": round(float(results.mean()), 4),
            "play": round(mean_play, 4),
            "play_interval": [round(clamp_score(mean_play + sign * float(self._margins[bot])), 4) for sign in (-1, 1)],
            "luck": luck,
            "share_of_luck": share_of_luck,
        }

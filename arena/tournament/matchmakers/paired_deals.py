"""Measure whether paired deals help a comparison.

With *paired deals*, all the games of a rotation have the same deal, so each bot meets the same luck from each seat.
That removes much of the variance in some games, and almost none in others.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from arena.results.ratings.verdicts import Sample

_TRIAL_GAMES = 256
_MIN_TRIAL_STEPS = 48
_MIN_GAIN = 1.5
"""Paired deals need more processes, so they must divide the variance by at least this."""


class PairedDealsTrial:
    """The trial takes the first steps of a comparison, which have paired deals. Its result decides for the rest."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.steps_left = max(_MIN_TRIAL_STEPS, _TRIAL_GAMES // min(sizes))
        self._rotations: dict[Hashable, Sample] = defaultdict(Sample)
        self._games: dict[Hashable, dict[tuple[str, ...], Sample]] = defaultdict(dict)

    def add_rotation(self, pairing: Hashable, scores: Sequence[float], orders: Iterable[Sequence[str]]) -> None:
        """Record one rotation. `orders` has the versions of each of its games, by player."""
        self._rotations[pairing].add_as_one(scores)
        for score, order in zip(scores, orders, strict=True):
            self._games[pairing].setdefault(tuple(order), Sample()).add([score])

    @property
    def helps(self) -> bool:
        """Return whether a rotation's mean varied clearly less than it would have with a new deal for each game."""
        paired = unpaired = 0.0
        for pairing, rotations in self._rotations.items():
            paired += _pooled_variance([rotations])
            # Every rotation cancels the advantage of a seat, so only games in the same order are compared.
            unpaired += _pooled_variance(list(self._games[pairing].values())) * rotations.count / rotations.games
        return unpaired > _MIN_GAIN * paired


def _pooled_variance(samples: Sequence[Sample]) -> float:
    degrees_of_freedom = sum(sample.count - 1 for sample in samples)
    return sum(sample.squared_deviations for sample in samples) / max(1, degrees_of_freedom)

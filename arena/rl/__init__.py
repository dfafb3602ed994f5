"""Offer Le Bouffon du Roi as a PettingZoo environment. See docs/guides/training.md."""

from collections.abc import Mapping
from typing import Any

__all__ = ["env"]


def env(players: int = 4, rules: Mapping[str, Any] | None = None, render_mode: str | None = None) -> Any:
    """Return a PettingZoo AEC environment. `rules` takes the same keys as `rules:` in a league file."""
    try:
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper
    except ModuleNotFoundError as error:
        raise ImportError(
            f"arena.rl needs {error.name}, which comes with the `rl` extra: pip install 'bouffon-arena[rl]'"
        ) from error
    from arena.rl.environment import BouffonEnv

    return OrderEnforcingWrapper(BouffonEnv(players, rules, render_mode))

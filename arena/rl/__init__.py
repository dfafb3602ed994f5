"""Offer Le Bouffon du Roi as environments for reinforcement learning. See docs/guides/training.md."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from arena.common.extras import extra_advice

__all__ = ["env", "vector_env"]


def env(
    players: int = 4, rules: Mapping[str, Any] | None = None, render_mode: str | None = None, memory: bool = False
) -> Any:
    """Return a PettingZoo AEC environment. `rules` takes the same keys as `rules:` in a league file."""
    with _needing_the_extra():
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper

        from arena.rl.environment import BouffonEnv

    return OrderEnforcingWrapper(BouffonEnv(players, rules, render_mode, memory))


def vector_env(
    games: int = 1024,
    players: int = 4,
    rules: Mapping[str, Any] | None = None,
    opponents: Any = None,
    memory: bool = False,
    threads: int | None = None,
) -> Any:
    """Return a Gymnasium vector environment that plays many games at once, in compiled code.

    With no `opponents`, each step acts for whoever decides. Otherwise the caller has one seat, and each opponent is
    "builtin:NAME" or a function from a batch of observations and masks to actions.
    """
    with _needing_the_extra():
        from arena.rl.vector_environment import BouffonVectorEnv

    return BouffonVectorEnv(games, players, rules, opponents, memory, threads)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ImportError(f"arena.rl needs {error.name}. {extra_advice('rl')}") from error

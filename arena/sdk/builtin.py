"""The bots behind `builtin:NAME`."""

from __future__ import annotations

from arena.sdk.stdio import serve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from arena.games.dialect import Turn
    from arena.games.interface import Game

PREFIX = "builtin:"

PARALLEL = 32


def choose_at_random(view: Turn, legal: list[Any]) -> int:
    """`builtin:random`, which plays any game."""
    return int(view.rng.random() * len(legal))


def builtin_bots(game: Game) -> dict[str, str]:
    """Each built-in bot's name and its "module:callable"."""
    return {"random": f"{__name__}:{choose_at_random.__name__}", **game.bots}


def builtin_target(game: Game, reference: str) -> str:
    """The "module:callable" behind `builtin:NAME`."""
    from arena.common.errors import InputError

    bots = builtin_bots(game)
    name = reference[len(PREFIX) :].strip().lower()
    if name not in bots:
        choices = ", ".join(PREFIX + known for known in bots)
        raise InputError(f"There is no built-in bot '{name}' for {game.name}. Choose from: {choices}.")
    return bots[name]


def main(target: str) -> None:
    """Arena's own remember nothing, and draw only on `view.rng`. A plug-in's may do otherwise."""
    ours = is_arenas_own(target)
    serve(load(target), reusable=ours, parallel=PARALLEL if ours else 0, may_use_random_module=not ours)


def is_arenas_own(target: str) -> bool:
    return target.startswith("arena.")


def load(target: str) -> Any:
    module, _, attribute = target.partition(":")
    return getattr(__import__(module, fromlist=[attribute]), attribute)

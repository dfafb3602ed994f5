"""Find and run the built-in bots, which a league names as `builtin:NAME`."""

from __future__ import annotations

import os

from arena.sdk.stdio import serve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from arena.games.dialect import Turn
    from arena.games.interface import Game

PREFIX = "builtin:"

PARALLEL_GAMES = 32

WEIGHTS_FILE = "fitted.weights"
"""If arena has fitted weights for a built-in bot, they are in this file, in the folder where the bot starts."""


def choose_at_random(view: Turn, legal: list[Any]) -> int:
    """Choose a legal action at random. This is `builtin:random`, which plays any game."""
    return int(view.rng.random() * len(legal))


def builtin_bots(game: Game) -> dict[str, str]:
    """Return the "module:callable" of each of the game's built-in bots that suits its rules, by name."""
    suitable = {name: target for name, target in game.bots.items() if not game.bot_obstacle(name)}
    return {"random": f"{__name__}:{choose_at_random.__name__}", **suitable}


def builtin_target(game: Game, reference: str) -> str:
    """Return the "module:callable" that `builtin:NAME` refers to, or raise InputError."""
    from arena.common.errors import InputError

    bots = builtin_bots(game)
    name = reference[len(PREFIX) :].strip().lower()
    if name not in bots:
        choices = ", ".join(PREFIX + bot_name for bot_name in bots)
        if obstacle := game.bot_obstacle(name):
            raise InputError(f"{PREFIX}{name} does not suit these rules: {obstacle}. Choose from: {choices}.")
        raise InputError(f"There is no built-in bot '{name}' for {game.name}. Choose from: {choices}.")
    return bots[name]


def main(target: str) -> None:
    """Run the built-in bot at "module:callable" over stdin and stdout.

    The bots that ship with arena keep no state and use only `view.rng`, so they are reusable and play games in
    parallel. OpenSpiel's search also reads the clock, but only so that it does not run out of time. A plug-in's bots
    may behave differently, so nothing is promised for them.
    """
    is_shipped = ships_with_arena(target)
    strategy = load(target)
    if is_shipped and os.path.exists(WEIGHTS_FILE):
        with open(WEIGHTS_FILE, "rb") as file:
            strategy = load(f"{target.partition(':')[0]}:with_weights")(file.read())
    serve(
        strategy,
        reusable=is_shipped,
        parallel=PARALLEL_GAMES if is_shipped else 0,
        may_use_random_module=not is_shipped,
    )


def ships_with_arena(target: str) -> bool:
    return target.startswith("arena.")


def needs_installed_packages(target: str) -> bool:
    users_of_packages = ("arena.games.bouffon.expert.", "arena.games.openspiel.")
    return not ships_with_arena(target) or target.startswith(users_of_packages)


def load(target: str) -> Any:
    """Import and return the object that "module:callable" names."""
    module, _, attribute = target.partition(":")
    return getattr(__import__(module, fromlist=[attribute]), attribute)

"""Write a bot in Python. See docs/reference/sdk.md.

Every table imports this up to eight times, so it loads only a few standard modules, and none of the engine.
"""

from __future__ import annotations

from arena.sdk.bot import Bot
from arena.sdk.stdio import run

TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.games.bouffon.actions import Action
    from arena.games.bouffon.encoding import action_at, action_mask, observation
    from arena.games.bouffon.playout import PlayoutState as State
    from arena.games.bouffon.redeal import imagine, unseen_cards
    from arena.games.bouffon.rules import JOKER, Rules
    from arena.games.bouffon.view import View

__all__ = [
    "JOKER",
    "Action",
    "Bot",
    "Rules",
    "State",
    "View",
    "action_at",
    "action_mask",
    "imagine",
    "observation",
    "run",
    "unseen_cards",
]

# These belong to Le Bouffon du Roi. They are imported on first use, so other bots start sooner.
_LAZY_IMPORTS = {
    "JOKER": ("arena.games.bouffon.rules", "JOKER"),
    "Action": ("arena.games.bouffon.actions", "Action"),
    "Rules": ("arena.games.bouffon.rules", "Rules"),
    "View": ("arena.games.bouffon.view", "View"),
    "State": ("arena.games.bouffon.playout", "PlayoutState"),
    "action_at": ("arena.games.bouffon.encoding", "action_at"),
    "action_mask": ("arena.games.bouffon.encoding", "action_mask"),
    "observation": ("arena.games.bouffon.encoding", "observation"),
    "imagine": ("arena.games.bouffon.redeal", "imagine"),
    "unseen_cards": ("arena.games.bouffon.redeal", "unseen_cards"),
}


def __getattr__(name: str) -> object:
    if name not in _LAZY_IMPORTS:
        raise AttributeError(f"module 'arena.sdk' has no attribute '{name}'")
    module, attribute = _LAZY_IMPORTS[name]
    value = getattr(__import__(module, fromlist=[attribute]), attribute)
    globals()[name] = value  # A bot may read `sdk.JOKER` in its inner loop.
    return value


def __dir__() -> list[str]:
    return [*{*globals(), *__all__}]

"""Check the arguments that both environments take."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from arena.common.errors import InputError
from arena.games.bouffon.game import Bouffon
from arena.games.registry import check_seats


def checked_game(rules: Mapping[str, Any] | None, players: Any) -> Bouffon:
    """Return the game under these rules. Raise InputError unless it can seat this many players."""
    if not isinstance(players, int | np.integer):
        raise InputError(f"players is {players!r}. Pass a whole number, such as 4.")
    game = Bouffon(rules or {})
    check_seats(game, int(players))
    return game


def require_whole_number(name: str, value: Any, lowest: int, highest: int | None) -> int:
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not is_whole or value < lowest or (highest is not None and value > highest):
        limits = f"of {lowest} or more" if highest is None else f"from {lowest} to {highest:,}"
        raise InputError(f"{name} is {value!r}. Pass a whole number {limits}.")
    return int(value)

"""Provide the games, and the interface that a new game implements. See docs/guides/games.md."""

from arena.common.errors import RuleError
from arena.games.interface import Coach, Game, LuckModel, PositionSource, SimultaneousState, State

__all__ = ["Coach", "Game", "LuckModel", "PositionSource", "RuleError", "SimultaneousState", "State"]

"""Play a stored game again from its recorded choices."""

from collections.abc import Iterator, Sequence

import msgspec

from arena.common.errors import InputError
from arena.common.types import Json
from arena.referee.game import PlayedGame


class ReplaySeat:
    """A replay seat makes the recorded choices. The same instance takes every seat of the game."""

    def __init__(self, choices: Sequence[int], game_id: int) -> None:
        self._choices: Iterator[int] = iter(choices)
        self._game_id = game_id
        self.choices_made = 0

    def game_start(self, you: int, players: int, seed: int) -> None:
        pass

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        choice = next(self._choices, len(legal))
        if choice >= len(legal):
            raise self._mismatch_error()
        self.choices_made += 1
        return choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        pass

    def require_same_events(self, played: PlayedGame, recorded: list[Json]) -> None:
        """Raise InputError unless the replayed game has the same events as the recorded one."""
        if msgspec.to_builtins(played.events) != recorded:
            raise self._mismatch_error()

    def _mismatch_error(self) -> InputError:
        return InputError(
            f"The game's code has changed since game {self._game_id} was played, so its messages cannot be made again. "
            "Use the version that played it; without --into or --stdin, the replay still works."
        )

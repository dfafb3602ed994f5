"""List the bots that people can play against, and seat a built-in bot without a process."""

from collections.abc import Callable, Mapping, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from arena.common.limits import Limits
from arena.common.types import Json
from arena.games.interface import Game
from arena.referee.in_process import CallableSeat
from arena.referee.process_seat import ProcessSeat
from arena.sdk.builtin import PREFIX, builtin_bots

_DEFAULT_OPPONENT_COUNT = 3
_SEED_LIMIT = 2**31


class Opponent(NamedTuple):
    name: str
    new_seat: Callable[[], ProcessSeat] | None = None
    """This returns a seat that runs the bot in the sandbox. It is None for a bot that runs inside arena."""


Opponents = Mapping[str, Opponent]
"""These are the bots on offer, by key. The key of a built-in bot is `builtin:NAME`."""


def builtin_opponents(game: Game) -> dict[str, Opponent]:
    return {PREFIX + name: Opponent(name) for name in builtin_bots(game)}


def default_opponents(game: Game) -> list[str]:
    """Return the keys of the built-in bots that a newcomer meets, which are the weakest."""
    count = max(game.min_players - 1, min(_DEFAULT_OPPONENT_COUNT, game.max_players - 1))
    return list(islice(cycle(builtin_opponents(game)), count))


def hint_bot(game: Game) -> str | None:
    """Return the name of the strongest built-in bot, or None if the game has only `random`."""
    _, *others = builtin_bots(game)
    return others[-1] if others else None


class BuiltinSeat:
    """This seat makes a new built-in bot for each turn, and gives it all the events that its player has seen.

    So a game can go on in any process, and the earlier turns need not be asked again.
    """

    def __init__(self, bot: str, game: Game, limits: Limits) -> None:
        self._bot, self._game, self._limits = bot, game, limits
        self._events: list[Json] = []
        self._turns = 0

    def game_start(self, you: int, players: int, seed: int) -> None:
        self._you, self._players, self._seed = you, players, seed

    def observe(self, events: list[Json]) -> None:
        """Take in the events before a turn, without choosing."""
        self._events += events
        self._turns += 1

    def choose(self, view: Json, legal: Sequence[Json]) -> int:
        bot = CallableSeat(self._bot, self._game, self._limits)
        bot.game_start(self._you, self._players, (self._seed + self._turns) % _SEED_LIMIT)
        return bot.turn(view, self._events[:], legal)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        self.observe(events)
        return self.choose(view, legal)

    def game_end(self, places: list[int], events: list[Json]) -> None:
        pass

"""Play games between trusted Python callables, with no subprocess, sandbox or time limit."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from arena.common import seeds
from arena.common.errors import BotError, InputError
from arena.common.limits import Limits
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import DEFAULT_GAME, check_seats, find_game
from arena.referee.faults import BotFault
from arena.referee.game import play_game
from arena.referee.replies import action_index
from arena.sdk import builtin
from arena.sdk.bot import Session, is_bot_instance
from arena.sdk.copying import copy_bot


class CallableSeat:
    """This seat is played by a function `choose(view, legal)`, a Bot class, a Bot or `builtin:NAME`."""

    def __init__(self, bot: Any, game: Game, limits: Limits) -> None:
        """Prepare the bot. It is told the limits, but they are not enforced."""
        self.name = callable_name(bot)
        self._game = game
        self._limits = limits
        if isinstance(bot, str) and bot.startswith(builtin.PREFIX):
            bot = builtin.load(builtin.builtin_target(game, bot))
        if not (callable(bot) or hasattr(bot, "choose")):
            raise InputError(
                f"{bot!r} cannot play in this process. Pass a function choose(view, legal), a Bot or 'builtin:NAME'."
            )
        try:
            self._session = Session(bot, game.name, game.rules)
        except Exception as error:
            raise self._bot_error(error) from error

    def game_start(self, you: int, players: int, seed: int) -> None:
        try:
            self._session.game_start(you, players, seed)
        except Exception as error:
            raise self._bot_error(error) from error

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        try:
            choice = self._session.turn(view, events, list(legal), self._limits.move_ms, self._limits.bank_ms)
        except Exception as error:
            raise self._bot_error(error) from error
        if type(choice) is int and 0 <= choice < len(legal):
            return choice
        try:
            return action_index(choice, legal, self._game)
        except BotFault as fault:
            raise BotError(f"{self.name} returned {choice!r}: {fault.detail}") from None

    def game_end(self, places: list[int], events: list[Json]) -> None:
        try:
            self._session.bot.game_end(places, events)
        except Exception as error:
            raise self._bot_error(error) from error

    def _bot_error(self, error: Exception) -> BotError:
        return BotError(f"{self.name} raised {type(error).__name__}: {error}")


def copy_repeated_instances(bots: Sequence[Any]) -> list[Any]:
    """Return the bots, with a copy in place of each repeated instance, so that no two seats share their state."""
    seated: list[Any] = []
    for bot in bots:
        is_repeated = is_bot_instance(bot) and any(bot is other for other in seated)
        seated.append(copy_bot(bot) if is_repeated else bot)
    return seated


def callable_name(bot: Any) -> str:
    if isinstance(bot, str):
        return bot.removeprefix(builtin.PREFIX)
    return str(getattr(bot, "__name__", type(bot).__name__))


def play(
    bots: Sequence[Any],
    *,
    games: int = 1,
    seed: int | None = None,
    first_id: int = 1,
    game: str = DEFAULT_GAME,
    rules: Mapping[str, Any] | None = None,
    events: bool = False,
) -> Iterator[Json]:
    """Play in this process with `bots[i]` as player i, and yield a row for each game, as `Results.games` does.

    Game `id` gets the deals and bot seeds that it has in a league with the same seed.
    """
    loaded_game = find_game(game, rules).load()
    check_seats(loaded_game, len(bots))
    seats = [CallableSeat(bot, loaded_game, Limits()) for bot in copy_repeated_instances(bots)]
    secret = seeds.new_secret() if seed is None else seed

    def play_one(game_id: int) -> Json:
        played = play_game(loaded_game, seats, seeds.GameSeeds(secret, game_id))
        fields = {"id": game_id, "bots": [seat.name for seat in seats], "places": played.places, "faults": []}
        # The game shares its event objects between games, so the caller gets copies.
        return {**fields, "events": msgspec.to_builtins(played.events)} if events else fields

    return map(play_one, range(first_id, first_id + games))

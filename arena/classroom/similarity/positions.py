"""The positions that every bot is asked: one player's turns in games that are played at random.

Random play reaches what sensible play avoids, where authors had no obvious answer in mind.
"""

from collections.abc import Sequence
from itertools import cycle
from random import Random

import msgspec

from arena.common import seeds
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.game import Seat, play_game

POSITIONS = 600
_MOST_GAMES = 400
_RICH_CHOICE = 7
"""A turn with so many legal actions is always asked. The fewer it has, the less it tells, and the less often it is."""


class Position(msgspec.Struct):
    view: Json
    events: list[Json]
    legal: list[Json]
    kind: str


class ScriptedGame(msgspec.Struct):
    """All that one player hears. A bot that remembers is told whole games, whatever it answers."""

    id: int
    you: int
    players: int
    positions: list[Position] = []
    places: list[int] = []
    last_events: list[Json] = []


def make_script(game: Game, seats: Sequence[int], secret: int) -> list[ScriptedGame]:
    script, room = [], POSITIONS
    # No league's game has a negative id, so these deals tell a bot nothing of real ones.
    for game_id, players in zip(range(-1, -_MOST_GAMES, -1), cycle(seats)):
        random = Random(seeds.stand_in_seed(secret, game_id, 0))
        scripted = ScriptedGame(game_id, random.randrange(players), players)
        table: list[Seat] = [_RandomPlayer(random) for _ in range(players)]
        table[scripted.you] = _NoteTaker(random, game, scripted)
        play_game(game, table, secret, game_id)
        del scripted.positions[room:]
        script.append(scripted)
        if not (room := room - len(scripted.positions)):
            break
    return script


class _RandomPlayer:
    def __init__(self, random: Random) -> None:
        self._random = random

    def game_start(self, you: int, players: int, seed: int) -> None:
        pass

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        return self._random.randrange(len(legal))

    def game_end(self, places: list[int], events: list[Json]) -> None:
        pass


class _NoteTaker(_RandomPlayer):
    def __init__(self, random: Random, game: Game, notes: ScriptedGame) -> None:
        super().__init__(random)
        self._game, self._notes = game, notes
        self._unheard: list[Json] = []

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """A turn that is not asked looks to the bot like one that had a single legal action."""
        self._unheard += events
        if self._random.random() < (len(legal) - 1) / (_RICH_CHOICE - 1):
            with blaming_game(self._game.name):
                kind = self._game.decision_kind(view, legal)
                as_sent = msgspec.json.decode(msgspec.json.encode([view, self._unheard, legal, kind]))
            self._notes.positions.append(Position(*as_sent))
            self._unheard = []
        return super().turn(view, events, legal)

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self._notes.places, self._notes.last_events = places, self._unheard + events

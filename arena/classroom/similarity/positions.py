"""Generate the positions in which every bot is asked to choose. They are one player's turns in random games.

Random play reaches positions that sensible play avoids, where authors had no obvious answer in mind.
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

POSITION_COUNT = 600
_MAX_GAMES = 400
_ACTIONS_TO_ALWAYS_ASK = 7
"""A turn with this many legal actions is always asked. A turn with fewer shows less, so it is asked less often."""


class Position(msgspec.Struct):
    view: Json
    events: list[Json]
    legal: list[Json]
    kind: str


class ScriptedGame(msgspec.Struct):
    """A scripted game holds everything that one player is sent in a game.

    A bot is sent whole games, whatever it answers, so that a bot that remembers earlier turns still works.
    """

    id: int
    you: int
    players: int
    positions: list[Position] = []
    places: list[int] = []
    last_events: list[Json] = []


def make_script(game: Game, seats: Sequence[int], secret: int) -> list[ScriptedGame]:
    """Play random games at the table sizes in `seats`, until they have given enough positions."""
    script = []
    positions_left = POSITION_COUNT
    # No league's game has a negative id, so these deals tell a bot nothing about real ones.
    for game_id, players in zip(range(-1, -_MAX_GAMES, -1), cycle(seats)):
        random = Random(seeds.stand_in_seed(secret, game_id, 0))
        scripted = ScriptedGame(game_id, random.randrange(players), players)
        table: list[Seat] = [_RandomPlayer(random) for _ in range(players)]
        table[scripted.you] = _RecordingPlayer(random, game, scripted)
        play_game(game, table, seeds.GameSeeds(secret, game_id))
        del scripted.positions[positions_left:]
        script.append(scripted)
        positions_left -= len(scripted.positions)
        if not positions_left:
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


class _RecordingPlayer(_RandomPlayer):
    """This player chooses at random, and records some of its turns as positions."""

    def __init__(self, random: Random, game: Game, scripted: ScriptedGame) -> None:
        super().__init__(random)
        self._game = game
        self._scripted = scripted
        self._unsent_events: list[Json] = []

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """Choose at random, and perhaps record the turn.

        To a bot, a turn that is not recorded looks like one that had a single legal action.
        """
        self._unsent_events += events
        if self._random.random() < (len(legal) - 1) / (_ACTIONS_TO_ALWAYS_ASK - 1):
            with blaming_game(self._game.name):
                kind = self._game.decision_kind(view, legal)
                json_copies = msgspec.json.decode(msgspec.json.encode([view, self._unsent_events, legal, kind]))
            self._scripted.positions.append(Position(*json_copies))
            self._unsent_events = []
        return super().turn(view, events, legal)

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self._scripted.places = places
        self._scripted.last_events = self._unsent_events + events

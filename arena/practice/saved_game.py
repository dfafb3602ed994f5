"""Keep a practice game in a file, so that it goes on after a reload or a restart.

A game under way is only its seed and its moves, from which the referee plays it again. The file holds hidden cards, so
only its owner can read it.
"""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec

from arena.common.atomic import write_atomically
from arena.common.seeds import GameSeeds
from arena.common.system.files import write_error
from arena.common.types import Json
from arena.games.forecasts import Forecast
from arena.games.registry import GameSpec
from arena.referee.faults import Fault
from arena.report.site.public import CostlyChoice
from arena.sandbox.output import LogPart

MAX_NAME_LENGTH = 40
PERSON = ""


class Player(msgspec.Struct, frozen=True):
    name: Annotated[str, msgspec.Meta(max_length=200)] = ""
    bot: Annotated[str, msgspec.Meta(max_length=200)] = PERSON
    """This is the key of one of the bots on offer, or PERSON."""


class Ending(msgspec.Struct):
    events: list[Json]
    places: list[int]
    choices: list[int]
    """These are the moves that were not forced, as a recording has them."""
    logs: dict[int, list[LogPart]]


class PersonReview(msgspec.Struct):
    player: int
    luck: float | None
    turns: int
    """The person's choices were compared with the adviser's at this many turns."""
    differences: int
    costly_choices: list[CostlyChoice]


class Review(msgspec.Struct):
    people: list[PersonReview]
    adviser: str | None
    luck_left_in: str
    """This is the reason why luck was not measured. It is empty if it was."""
    forecasts: list[Forecast]


class SavedGame(msgspec.Struct):
    id: str
    rules_key: str
    seeds: GameSeeds
    players: list[Player]
    lessons: list[str]
    """These rules have been explained, in this game or an earlier one."""
    has_begun: bool = False
    """This is true once a person has made a move."""
    moves: list[int] = []
    """Each move is an index into the legal actions. People's forced moves are included, and bots' are not."""
    faults: list[Fault] = []
    ending: Ending | None = None
    review: Review | None = None

    @property
    def people(self) -> list[int]:
        return [number for number, player in enumerate(self.players) if player.bot == PERSON]

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]


def rules_key(spec: GameSpec) -> str:
    """Return a key that changes whenever the same seed and moves could give another game."""
    described = msgspec.json.encode([spec.name, spec.version, spec.rules, spec.openings], order="sorted")
    return hashlib.sha256(described).hexdigest()


def load_game(file: Path, spec: GameSpec) -> SavedGame | None:
    """Return the saved game. Return None if there is none that can go on under these rules."""
    try:
        saved = msgspec.json.decode(file.read_bytes(), type=SavedGame)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return None
    return saved if saved.rules_key == rules_key(spec) else None


def save_game(file: Path, saved: SavedGame) -> None:
    try:
        file.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(file, msgspec.json.encode(saved), private=True)
    except OSError as error:
        raise write_error(file, error) from None

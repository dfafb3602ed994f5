"""Make a starter kit for a game, with a README that shows a real turn of that game."""

import json
from collections.abc import Sequence
from random import Random
from string import Template

from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.games.interface import Game
from arena.referee.game import play_game
from arena.submissions.languages.kits import Kits

_README = "README.md"
_TURN_SHOWN = 2
"""The second turn is shown, because the first often has nothing in it yet."""
_MAX_ITEMS_SHOWN = 12


def starter_kit(game: Game, language: str, game_options: str) -> dict[str, bytes]:
    """Return a kit's files. `game_options` are the options that name the game to a command in the kit's folder."""
    files = Kits.of(game).tree(language)
    if b"$guide" in files[_README]:
        readme = Template(files[_README].decode(errors="replace"))
        files[_README] = readme.safe_substitute(
            title=game.title or game.name, guide=_guide(game, game_options)
        ).encode()
    return files


def _guide(game: Game, game_options: str) -> str:
    opponents = " ".join(["builtin:random"] * (game.min_players - 1))
    return "\n\n".join(
        [
            "For now, it plays at random. Try these commands in this folder:",
            f"```sh\narena check . {game_options}\narena match . {opponents} {game_options}\n"
            f"arena compare . builtin:random {game_options}\n```",
            "`check` says whether the bot works. `match` shows one game. `compare` says which bot is better.",
            "## A turn",
            "This is a real turn of the game. `view` is what you can see, and `events` is what you saw happen since "
            "your last turn.\nYou choose one of `legal`. `rules` stays the same in every game.",
            f"```json\n{_format_turn(_sample_turn(game) | {'rules': game.rules})}\n```",
        ]
    )


def _sample_turn(game: Game) -> Json:
    """Return an early turn of a game between random players. Its seed is not that of any league."""
    seat = _TurnRecorder()
    play_game(game, [seat] * game.min_players, GameSeeds(secret=0, deal=-1))
    return seat.turns[-1] if seat.turns else {}


def _format_turn(turn: Json) -> str:
    """Return JSON with a line for each key of the view and for each item of a list. A long list is cut short."""
    parts = []
    for key, value in turn.items():
        if isinstance(value, dict):
            lines, brackets = [f"{_to_json(name)}: {_to_json(item)}" for name, item in value.items()], "{}"
        else:
            lines, brackets = [_to_json(item) for item in value[:_MAX_ITEMS_SHOWN]], "[]"
            if len(value) > _MAX_ITEMS_SHOWN:
                lines.append(f'"... and {len(value) - _MAX_ITEMS_SHOWN:,} more"')
        body = ",\n".join(f"    {line}" for line in lines)
        parts.append(f'  "{key}": {brackets[0]}\n{body}\n  {brackets[1]}' if lines else f'  "{key}": {brackets}')
    return "{\n" + ",\n".join(parts) + "\n}"


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class _TurnRecorder:
    """This seat plays at random for every player, and keeps the first few turns of each."""

    def __init__(self) -> None:
        self.turns: list[Json] = []
        self._random = Random(0)

    def game_start(self, you: int, players: int, seed: int) -> None:
        self._turns_to_keep = _TURN_SHOWN * players

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        if len(self.turns) < self._turns_to_keep:
            self.turns.append({"view": view, "events": events, "legal": list(legal)})
        return self._random.randrange(len(legal))

    def game_end(self, places: list[int], events: list[Json]) -> None:
        pass

"""Which player of a stored game someone means."""

from collections.abc import Sequence

from arena.common.errors import InputError
from arena.common.text import one_line
from arena.results.store.records import StoredGame


def player_called(game: StoredGame, viewer: str) -> int:
    """By its bot's name or version, or by its number."""
    numbers = [str(number) for number in range(len(game.bots))]
    for labels in (game.bots, game.players, game.versions, numbers):
        if viewer in labels:
            return likeliest(game, [player for player, label in enumerate(labels) if label == viewer])
    raise InputError(f"'{one_line(viewer)}' is not in game {game.id}. Its players are: {list_players(game)}.")


def likeliest(game: StoredGame, seats_of_one_bot: Sequence[int]) -> int:
    return next((fault.player for fault in game.faults if fault.player in seats_of_one_bot), seats_of_one_bot[0])


def refuse_abandoned(game: StoredGame, player: int) -> None:
    if (fault := game.fault_of(player)) and fault.kind == "abandoned":
        raise InputError(f"{game.bots[player]} had abandoned that table, and was sent nothing. Try an earlier game.")


def list_players(game: StoredGame) -> str:
    return ", ".join(f"{number} {name}" for number, name in enumerate(game.players))

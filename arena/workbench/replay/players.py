"""Work out which player of a stored game the user means."""

from collections.abc import Sequence

from arena.common.errors import InputError
from arena.common.text import one_line
from arena.results.store.records import StoredGame


def find_player(game: StoredGame, viewer: str) -> int:
    """Return the number of the player that `viewer` names: by its bot's name or version, or by its number."""
    numbers = [str(number) for number in range(len(game.bots))]
    for labels in (game.bots, game.player_names, game.versions, numbers):
        if viewer in labels:
            return most_likely_player(game, [player for player, label in enumerate(labels) if label == viewer])
    raise InputError(f"'{one_line(viewer)}' is not in game {game.id}. Its players are: {format_players(game)}.")


def most_likely_player(game: StoredGame, candidates: Sequence[int]) -> int:
    """Choose among the players of one bot: return the first that forfeited, or else the first candidate."""
    return next((fault.player for fault in game.faults if fault.player in candidates), candidates[0])


def refuse_abandoned(game: StoredGame, player: int) -> None:
    """Raise InputError if the player was sent nothing in this game, because its bot had abandoned the table."""
    if (fault := game.fault_of(player)) and fault.kind == "abandoned":
        raise InputError(f"{game.bots[player]} had abandoned that table, and was sent nothing. Try an earlier game.")


def format_players(game: StoredGame) -> str:
    return ", ".join(f"{number} {name}" for number, name in enumerate(game.player_names))

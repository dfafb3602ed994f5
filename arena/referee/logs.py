"""Tie what the bots print to the moves of a game."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from arena.games.interface import State
from arena.sandbox.output import NO_MOVE, Log, LogPart

GameLogs = Mapping[int, Sequence[LogPart]]
"""These are the logs of some players of one game, by player."""

TRIMMED_TEXT = "[This was trimmed. A log keeps only the first and the last 8 KB of a game.]"


def follow_moves(logs: Mapping[int, Log], state: State) -> None:
    """Make each player's log record the move at which something is written to it."""
    for player, log in logs.items():
        log.current_move = partial(_current_move, state, player)


def _current_move(state: State, player: int) -> int:
    return len(state.events) + 1 if state.player == player else NO_MOVE


def with_remark(remark: str, parts: Sequence[LogPart]) -> list[LogPart]:
    """Return a log that starts with a line from the referee."""
    return [LogPart(NO_MOVE, f"{remark}\n"), *parts]


def readable_parts(parts: Iterable[LogPart]) -> list[LogPart]:
    """Return the parts as a person should see them: without blank ones, and with a note for each trimmed one."""
    return [LogPart(move, text.strip("\n") or TRIMMED_TEXT) for move, text in parts if not text.isspace()]


def parts_with_latest_move(logs: GameLogs) -> Iterator[tuple[int, int, LogPart]]:
    """For each readable part, yield its player, the latest move in that player's log so far, and the part.

    The latest move says where a part belongs if it was printed between two turns.
    """
    for player, parts in logs.items():
        latest_move = 0
        for part in readable_parts(parts):
            latest_move = max(latest_move, part.move)
            yield player, latest_move, part

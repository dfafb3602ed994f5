"""Rebuild what a stored player's process was sent on its stdin, byte for byte."""

import re
from contextlib import closing
from math import inf
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.common.errors import InputError
from arena.common.system.files import write_error
from arena.referee.diagnosis import AT_STARTUP
from arena.referee.faults import Fault
from arena.referee.process_seat import ProcessSeat
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.sandbox.transport import Footprint, RunEnvironment, Usage
from arena.workbench.replay.players import find_player, format_players, refuse_abandoned
from arena.workbench.replay.process_history import find_process_games
from arena.workbench.replay.rerun import rerun_games

_EMPTY_BANK_FIELD = re.compile(rb',"bank_ms":0(?=\}\}?\n)')
"""This matches the last field of a turn, and of the limits in hello.

The messages of release 1.0 lack this field, and are otherwise the same.
"""


class Transcript(NamedTuple):
    stdin: bytes
    player: int
    games: list[int]
    """These are the ids of all the games that the process had played."""
    cautions: list[str]
    """The cautions say why the bytes may not be exact."""


def transcribe(store: StoreReader, stored: StoredGame, viewer: str | None) -> Transcript:
    """Return all the input of a player's process, up to the end of the stored game.

    `viewer` names the player. If it is None, the game must have exactly one forfeit, and that player is used.
    """
    player = _only_forfeiting_player(stored) if viewer is None else find_player(stored, viewer)
    refuse_abandoned(stored, player)
    store = store.snapshot()
    history = find_process_games(store, stored, player)
    game = store.game_spec().load()
    recorder = _RecordingTransport(history.promised_parallel)
    with closing(ProcessSeat(lambda: recorder, _StoppedClock(), game, store.settings.limits)) as seat:
        if (fault := stored.fault_of(player)) and _is_startup_fault(fault):
            seat.greet()
        else:
            rerun_games(store, history.games, game, seat)
    stdin = b"".join(recorder.messages)
    if store.format == 1:
        stdin = _EMPTY_BANK_FIELD.sub(b"", stdin)
    game_ids = [seating.game.id for seating in history.games]
    return Transcript(stdin, player, game_ids, _old_release_cautions(store, stored) + history.cautions)


def write_transcript(transcript: Transcript, store: StoreReader, path: Path) -> None:
    try:
        if path.exists() and path.samefile(store_path(store.folder)):
            raise InputError(f"{path} holds the results themselves. Choose another file.")
        path.write_bytes(transcript.stdin)
    except OSError as error:
        raise write_error(path, error) from None


def _only_forfeiting_player(stored: StoredGame) -> int:
    if len(stored.faults) != 1:
        raise InputError(f"Whose input should be written? Add --as with one of: {format_players(stored)}.")
    return stored.faults[0].player


def _is_startup_fault(fault: Fault) -> bool:
    """Return whether the fault came before the bot replied to hello.

    A fault for too much memory or output has the same kind at any time, so only its detail says when it happened.
    """
    return fault.kind == "startup" or fault.detail.startswith(AT_STARTUP)


def _old_release_cautions(store: StoreReader, stored: StoredGame) -> list[str]:
    """Return a caution if it is unknown whether release 1.0 played this game.

    A store from release 1.0 that a later release continued holds games of both. Only the versions that a later release
    added have a date.
    """
    if store.format == 1 or any(store.bot(version).added for version in stored.versions):
        return []
    return ['If release 1.0 played this game, it sent these messages without their "bank_ms" fields.']


class _StoppedClock:
    """This clock never advances, so no time limit is ever reached."""

    resumed_at = -inf

    def now(self) -> float:
        return 0.0

    def own_cpu(self) -> float:
        return 0.0


class _RecordingTransport:
    """This transport has no process behind it, and records the messages that it is sent.

    It answers every turn at once with action 0. The answer does not matter, because a rerun plays the stored choices.
    """

    environment = RunEnvironment()
    unsent = b""
    peak_memory = 0

    def __init__(self, promises_parallel: bool) -> None:
        self.messages: list[bytes] = []
        self._hello_reply = {"ready": True, "parallel": int(promises_parallel)}
        self._reply = b""
        self._exit_status: int | None = None

    def send(self, message: bytes) -> None:
        turn = len(self.messages)
        self.messages.append(message)
        self._reply = msgspec.json.encode({"id": turn, "action": 0} if turn else self._hello_reply) + b"\n"

    def yield_cpu(self, seconds: float) -> None:
        pass

    def end_input(self) -> None:
        self._reply = b""
        self._exit_status = 0

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        reply, self._reply = self._reply, b""
        return reply, b""

    def pause(self) -> None:
        pass

    def enter_idle(self) -> Footprint:
        return Footprint(0, 0)

    def leave_idle(self) -> None:
        pass

    def cpu_seconds(self) -> float:
        return 0.0

    def inspect(self) -> Usage:
        return Usage()

    def exit_status(self) -> int | None:
        return self._exit_status

    def close(self) -> None:
        pass

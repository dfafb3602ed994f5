"""What a stored player's process was sent on its stdin, byte for byte."""

import re
from contextlib import closing
from math import inf
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.common.errors import InputError
from arena.common.system.files import cannot_write
from arena.referee.faults import Fault
from arena.referee.process_seat import ProcessSeat
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.sandbox.transport import Footprint, Surroundings, Usage
from arena.workbench.replay.players import list_players, player_called, refuse_abandoned
from arena.workbench.replay.process_history import life_up_to
from arena.workbench.replay.rerun import rerun

_EMPTY_BANK = re.compile(rb',"bank_ms":0(?=\}\}?\n)')
"""The last field of a turn, and of hello's limits. The first release's messages differ only in lacking it."""


class Transcript(NamedTuple):
    stdin: bytes
    player: int
    games: list[int]
    """All that the process had played."""
    cautions: list[str]
    """Why the bytes may not be exact."""


def transcribe(store: StoreReader, stored: StoredGame, viewer: str | None) -> Transcript:
    player = _only_forfeiter(stored) if viewer is None else player_called(stored, viewer)
    refuse_abandoned(stored, player)
    store = store.snapshot()
    life = life_up_to(store, stored, player)
    game, recorder = store.game_spec().load(), _Recorder(life.said_parallel)
    with closing(ProcessSeat(lambda: recorder, _StoppedClock(), game, store.settings.limits)) as seat:
        if (fault := stored.fault_of(player)) and _came_before_ready(fault):
            seat.greet()
        else:
            rerun(store, life.games, game, seat)
    stdin = b"".join(recorder.messages)
    if store.format == 1:
        stdin = _EMPTY_BANK.sub(b"", stdin)
    return Transcript(stdin, player, [each.id for each, _ in life.games], _cautions(store, stored) + life.cautions)


def write_transcript(transcript: Transcript, store: StoreReader, path: Path) -> None:
    try:
        if path.exists() and path.samefile(store_path(store.folder)):
            raise InputError(f"{path} holds the results themselves. Choose another file.")
        path.write_bytes(transcript.stdin)
    except OSError as error:
        raise cannot_write(path, error) from None


def _only_forfeiter(stored: StoredGame) -> int:
    if len(stored.faults) != 1:
        raise InputError(f"Whose input should be written? Add --as with one of: {list_players(stored)}.")
    return stored.faults[0].player


def _came_before_ready(fault: Fault) -> bool:
    """Too much memory or output has the same kind at any time, and only its wording tells when."""
    return fault.kind == "startup" or fault.detail.startswith("At start-up")


def _cautions(store: StoreReader, stored: StoredGame) -> list[str]:
    """A store that went on under a later release holds games of both. Only a later one's versions have a date."""
    if store.format == 1 or any(store.bot(version).added for version in stored.versions):
        return []
    return ['If release 1.0 played this game, it sent these messages without their "bank_ms" fields.']


class _StoppedClock:
    resumed = -inf

    def now(self) -> float:
        return 0.0

    def own_cpu(self) -> float:
        return 0.0


class _Recorder:
    """A transport to no process. It keeps what it is sent, and answers at once: the stored game goes on regardless."""

    surroundings = Surroundings()
    unsent = b""
    peak_memory = 0

    def __init__(self, says_parallel: bool) -> None:
        self.messages: list[bytes] = []
        self._ready = {"ready": True, "parallel": int(says_parallel)}
        self._reply = b""
        self._exit_status: int | None = None

    def send(self, message: bytes) -> None:
        turn = len(self.messages)
        self.messages.append(message)
        self._reply = msgspec.json.encode({"id": turn, "action": 0} if turn else self._ready) + b"\n"

    def give_way(self, seconds: float) -> None:
        pass

    def end_input(self) -> None:
        self._reply, self._exit_status = b"", 0

    def receive(self, seconds: float) -> tuple[bytes, bytes]:
        reply, self._reply = self._reply, b""
        return reply, b""

    def pause(self) -> None:
        pass

    def set_aside(self) -> Footprint:
        return Footprint(0, 0)

    def take_up(self) -> None:
        pass

    def cpu_seconds(self) -> float:
        return 0.0

    def inspect(self) -> Usage:
        return Usage()

    def exit_status(self) -> int | None:
        return self._exit_status

    def close(self) -> None:
        pass

"""A bot's three streams. Only named pipes can be read and written without blocking, and waited for together."""

import os
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress

assert sys.platform == "win32"

import _winapi
import msvcrt

_SIZE = 1 << 16
_PIECE = _SIZE // 4
"""A write ends only when all of it has room, so short ones tell sooner how much the bot has taken."""
_PIPE_ACCESS_OUTBOUND = 0x2
_REJECT_REMOTE_CLIENTS = 0x8
_FILE_READ_ATTRIBUTES, _FILE_WRITE_ATTRIBUTES = 0x80, 0x100
"""Runtimes ask about their streams, and set their mode."""


class _End:
    """Our end of a pipe. `theirs` is a descriptor for the bot, whose own end blocks as usual."""

    def __init__(self, direction: int, their_access: int) -> None:
        name = rf"\\.\pipe\arena-{uuid.uuid4().hex}"
        mode = direction | _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
        self._handle = _winapi.CreateNamedPipe(name, mode, _REJECT_REMOTE_CLIENTS, 1, _SIZE, _SIZE, 0, _winapi.NULL)
        self._pending: _winapi.Overlapped | None = None
        try:
            theirs = _winapi.CreateFile(name, their_access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
        except OSError:
            self.close()
            raise
        self.theirs = msvcrt.open_osfhandle(theirs, os.O_NOINHERIT)

    @property
    def is_open(self) -> bool:
        return bool(self._handle)

    @property
    def event(self) -> int | None:
        """It is set when the read or the write under way ends."""
        return self._pending.event if self._pending else None

    def is_ready(self) -> bool:
        return self._pending is not None and _winapi.WaitForSingleObject(self._pending.event, 0) == 0

    def close(self) -> None:
        if pending := self._pending:
            self._pending = None
            with suppress(OSError):
                pending.cancel()
                pending.GetOverlappedResult(True)  # Until then, Windows may still use its buffer.
        if self._handle:
            _winapi.CloseHandle(self._handle)
            self._handle = 0


class Outlet(_End):
    """Stdout or stderr. A read is always under way, until the bot closes its end."""

    def __init__(self) -> None:
        super().__init__(_winapi.PIPE_ACCESS_INBOUND, _winapi.GENERIC_WRITE | _FILE_READ_ATTRIBUTES)
        self._begin()

    def read(self) -> bytes:
        """What has come, up to about the pipe's size."""
        data = b""
        while len(data) < _SIZE and self._pending and self.is_ready():
            try:
                self._pending.GetOverlappedResult(True)
            except BrokenPipeError:
                self.close()
            else:
                data += self._pending.getbuffer() or b""
                self._begin()
        return data

    def _begin(self) -> None:
        self._pending = None
        try:
            self._pending, _ = _winapi.ReadFile(self._handle, _SIZE, overlapped=True)
        except BrokenPipeError:
            self.close()


class Inlet(_End):
    """Stdin."""

    def __init__(self) -> None:
        super().__init__(_PIPE_ACCESS_OUTBOUND, _winapi.GENERIC_READ | _FILE_WRITE_ATTRIBUTES)

    def write(self, unsent: bytes) -> bytes:
        """Returns what the bot has not yet had room for, which the next call must start with."""
        try:
            while unsent and self.is_open:
                if self._pending is None:
                    self._pending, _ = _winapi.WriteFile(self._handle, unsent[:_PIECE], overlapped=True)
                if not self.is_ready():
                    break
                written, _ = self._pending.GetOverlappedResult(True)
                self._pending, unsent = None, unsent[written:]
        except BrokenPipeError:
            self.close()
        return unsent


def wait_for_any(events: Sequence[int | None], seconds: float) -> None:
    """Windows takes whole milliseconds, and 0 would make the referee spin."""
    _winapi.WaitForMultipleObjects([event for event in events if event], False, int(seconds * 1000 + 0.999))

"""Connect a bot's stdin, stdout and stderr through named pipes.

On Windows, only named pipes can be read and written without blocking, and can be waited for together.
"""

import os
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress

assert sys.platform == "win32"

import _winapi
import msvcrt

_PIPE_BYTES = 1 << 16
_MAX_WRITE_BYTES = _PIPE_BYTES // 4
"""A write completes only when all of it fits in the pipe, so short writes show sooner how much the bot has read."""
_PIPE_ACCESS_OUTBOUND = 0x2
_REJECT_REMOTE_CLIENTS = 0x8
_FILE_READ_ATTRIBUTES, _FILE_WRITE_ATTRIBUTES = 0x80, 0x100
"""A bot needs these rights because language runtimes query their streams and set their mode."""


class _NamedPipe:
    """This class holds arena's end of a pipe. `bot_descriptor` is the bot's end, which blocks as usual."""

    def __init__(self, direction: int, bot_access: int) -> None:
        name = rf"\\.\pipe\arena-{uuid.uuid4().hex}"
        mode = direction | _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
        self._handle = _winapi.CreateNamedPipe(
            name, mode, _REJECT_REMOTE_CLIENTS, 1, _PIPE_BYTES, _PIPE_BYTES, 0, _winapi.NULL
        )
        self._pending: _winapi.Overlapped | None = None
        try:
            bot_handle = _winapi.CreateFile(name, bot_access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
        except OSError:
            self.close()
            raise
        self.bot_descriptor = msvcrt.open_osfhandle(bot_handle, os.O_NOINHERIT)

    @property
    def is_open(self) -> bool:
        return bool(self._handle)

    @property
    def event(self) -> int | None:
        """Return the event that is set when the pending read or write completes, or None if nothing is pending."""
        return self._pending.event if self._pending else None

    def is_ready(self) -> bool:
        return self._pending is not None and _winapi.WaitForSingleObject(self._pending.event, 0) == 0

    def close(self) -> None:
        if pending := self._pending:
            self._pending = None
            with suppress(OSError):
                pending.cancel()
                pending.GetOverlappedResult(True)  # Windows may use the buffer until this returns.
        if self._handle:
            _winapi.CloseHandle(self._handle)
            self._handle = 0


class OutputPipe(_NamedPipe):
    """An output pipe carries stdout or stderr. A read is always pending, until the bot closes its end."""

    def __init__(self) -> None:
        super().__init__(_winapi.PIPE_ACCESS_INBOUND, _winapi.GENERIC_WRITE | _FILE_READ_ATTRIBUTES)
        self._start_read()

    def read(self) -> bytes:
        """Return the data that has arrived, up to about the pipe's size."""
        data = b""
        while len(data) < _PIPE_BYTES and self._pending and self.is_ready():
            try:
                self._pending.GetOverlappedResult(True)
            except BrokenPipeError:
                self.close()
            else:
                data += self._pending.getbuffer() or b""
                self._start_read()
        return data

    def _start_read(self) -> None:
        self._pending = None
        try:
            self._pending, _ = _winapi.ReadFile(self._handle, _PIPE_BYTES, overlapped=True)
        except BrokenPipeError:
            self.close()


class InputPipe(_NamedPipe):
    """An input pipe carries stdin."""

    def __init__(self) -> None:
        super().__init__(_PIPE_ACCESS_OUTBOUND, _winapi.GENERIC_READ | _FILE_WRITE_ATTRIBUTES)

    def write(self, unsent: bytes) -> bytes:
        """Write as much as fits in the pipe, and return the rest. The next call's data must start with that rest."""
        try:
            while unsent and self.is_open:
                if self._pending is None:
                    self._pending, _ = _winapi.WriteFile(self._handle, unsent[:_MAX_WRITE_BYTES], overlapped=True)
                if not self.is_ready():
                    break
                written, _ = self._pending.GetOverlappedResult(True)
                self._pending = None
                unsent = unsent[written:]
        except BrokenPipeError:
            self.close()
        return unsent


def wait_for_any(events: Sequence[int | None], seconds: float) -> None:
    """Wait until one of the events is set, or until the time has passed."""
    # Windows takes whole milliseconds. This rounds up, because a wait of 0 would put the referee in a busy loop.
    milliseconds = int(seconds * 1000 + 0.999)
    _winapi.WaitForMultipleObjects([event for event in events if event], False, milliseconds)

"""Assembles and installs seccomp filters."""

import ctypes
import errno
import struct
from collections.abc import Collection, Mapping

from arena.sandbox import libc
from arena.sandbox.syscalls import AUDIT_ARCH, NUMBERS

_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_SIZE = 8
_ALL_BITS = 0xFFFFFFFF
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2


def _instruction(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, operand & _ALL_BITS)


def fail(code: int) -> bytes:
    return _instruction(_RETURN, 0x00050000 | code)


ALLOW = _instruction(_RETURN, 0x7FFF0000)
PRETEND = fail(0)
"""Report success, and do nothing."""
_KILL = _instruction(_RETURN, 0x80000000)


def when(argument: int, values: Collection[int], then: bytes, mask: int = _ALL_BITS) -> bytes:
    """Run `then` if the argument's low 32 bits, masked, are among `values`; otherwise go on to what follows."""
    code = _instruction(_LOAD, _ARGUMENTS_OFFSET + 8 * argument) + _instruction(_AND, mask)
    for later, value in zip(range(len(values) - 1, -1, -1), values, strict=True):
        code += _instruction(_JUMP_IF_EQUAL, value, later, 0 if later else len(then) // _SIZE)
    return code + then


def assemble(verdicts: Mapping[str, bytes], otherwise: bytes = fail(errno.ENOSYS)) -> bytes:
    """A filter from each call's verdict. Calls through another architecture's table kill the process."""
    code = _instruction(_LOAD, _ARCH_OFFSET) + _instruction(_JUMP_IF_EQUAL, AUDIT_ARCH, 1, 0) + _KILL
    code += _instruction(_LOAD, _NUMBER_OFFSET)
    for name, verdict in verdicts.items():
        if name in NUMBERS:
            code += _instruction(_JUMP_IF_EQUAL, NUMBERS[name], 0, len(verdict) // _SIZE) + verdict
    return code + otherwise


def install(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program, len(program))
    libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(program) // _SIZE, ctypes.addressof(instructions)))

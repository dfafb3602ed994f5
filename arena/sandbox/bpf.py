"""Assembles and installs seccomp filters."""

import ctypes
import errno
import struct
from collections.abc import Collection, Mapping
from itertools import groupby

from arena.sandbox import libc
from arena.sandbox.syscalls import AUDIT_ARCH, NUMBERS

_LOAD, _AND, _JUMP, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x05, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_SIZE = 8
_LONGEST_BRANCH = 255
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
    by_number = {NUMBERS[name]: verdict for name, verdict in verdicts.items() if name in NUMBERS}
    runs = groupby(range(max(by_number) + 2), key=lambda number: by_number.get(number, otherwise))
    return code + _instruction(_LOAD, _NUMBER_OFFSET) + _search([(next(run), verdict) for verdict, run in runs])


def _search(runs: list[tuple[int, bytes]]) -> bytes:
    """A binary search among runs of calls with one verdict. The kernel installs it much sooner than a plain list."""
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    low, high = _search(runs[:middle]), _search(runs[middle:])
    skip = len(low) // _SIZE
    if skip <= _LONGEST_BRANCH:
        return _instruction(_JUMP_IF_AT_LEAST, runs[middle][0], skip, 0) + low + high
    return _instruction(_JUMP_IF_AT_LEAST, runs[middle][0], 0, 1) + _instruction(_JUMP, skip) + low + high


def install(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program, len(program))
    libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(program) // _SIZE, ctypes.addressof(instructions)))

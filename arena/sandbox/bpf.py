"""Assemble and install seccomp filters.

A *verdict* is a piece of BPF code that decides one system call, such as `ALLOW` or `fail(errno.EPERM)`. Pieces of code
are bytes, and are joined with `+`.
"""

import ctypes
import errno
import struct
from collections.abc import Collection, Mapping
from itertools import groupby

from arena.sandbox import libc
from arena.sandbox.syscalls import AUDIT_ARCH, NUMBERS

_LOAD, _AND, _JUMP, _JUMP_IF_EQUAL, _JUMP_IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x05, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCH_OFFSET, _ARGUMENTS_OFFSET = 0, 4, 16
_INSTRUCTION_BYTES = 8
_MAX_CONDITIONAL_JUMP = 255
_ALL_BITS = 0xFFFFFFFF
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2


def _instruction(code: int, operand: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, operand & _ALL_BITS)


def fail(error_number: int) -> bytes:
    """Return a verdict that makes the call fail with this error number."""
    return _instruction(_RETURN, 0x00050000 | error_number)


ALLOW = _instruction(_RETURN, 0x7FFF0000)
FAKE_SUCCESS = fail(0)
"""This verdict skips the call and reports success."""
_KILL = _instruction(_RETURN, 0x80000000)


def when(argument: int, values: Collection[int], then: bytes, mask: int = _ALL_BITS) -> bytes:
    """Return code that runs `then` if an argument has one of `values`, and otherwise goes on to the code after it.

    `argument` is the argument's position. Only its low 32 bits are compared, after `mask` is applied.
    """
    code = _instruction(_LOAD, _ARGUMENTS_OFFSET + 8 * argument) + _instruction(_AND, mask)
    for index, value in enumerate(values):
        # A match skips the remaining comparisons. If the last comparison fails too, it skips `then`.
        remaining = len(values) - 1 - index
        skip_if_unequal = 0 if remaining else len(then) // _INSTRUCTION_BYTES
        code += _instruction(_JUMP_IF_EQUAL, value, remaining, skip_if_unequal)
    return code + then


def assemble(verdicts: Mapping[str, bytes], otherwise: bytes = fail(errno.ENOSYS)) -> bytes:
    """Build a filter from each system call's verdict. A call through another architecture's table kills the process."""
    code = _instruction(_LOAD, _ARCH_OFFSET) + _instruction(_JUMP_IF_EQUAL, AUDIT_ARCH, 1, 0) + _KILL
    by_number = {NUMBERS[name]: verdict for name, verdict in verdicts.items() if name in NUMBERS}
    groups = groupby(range(max(by_number) + 2), key=lambda number: by_number.get(number, otherwise))
    runs = [(next(numbers), verdict) for verdict, numbers in groups]
    return code + _instruction(_LOAD, _NUMBER_OFFSET) + _binary_search(runs)


def _binary_search(runs: list[tuple[int, bytes]]) -> bytes:
    """Return code that finds a call's verdict by binary search. The kernel installs this much faster than a list.

    A run is a range of call numbers that share a verdict. It is given as its first number and that verdict.
    """
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    low, high = _binary_search(runs[:middle]), _binary_search(runs[middle:])
    skip = len(low) // _INSTRUCTION_BYTES
    if skip <= _MAX_CONDITIONAL_JUMP:
        return _instruction(_JUMP_IF_AT_LEAST, runs[middle][0], skip, 0) + low + high
    return _instruction(_JUMP_IF_AT_LEAST, runs[middle][0], 0, 1) + _instruction(_JUMP, skip) + low + high


def install(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program, len(program))
    libc.prctl(
        _PR_SET_SECCOMP,
        _MODE_FILTER,
        struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(instructions)),
    )

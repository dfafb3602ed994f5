"""Declare the Windows functions that the standard library does not wrap, with their types.

Each raises OSError when it fails, unless a comment says otherwise.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes.wintypes import BOOL, DWORD, HANDLE, INT, LONG, LPCWSTR, LPVOID, UINT, ULONG
from typing import Any

assert sys.platform == "win32"

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_ntdll = ctypes.WinDLL("ntdll")


def _declare(function: Any, result: type, *arguments: type) -> Callable[..., int]:
    function.restype, function.argtypes = result, arguments
    declared: Callable[..., int] = function
    return declared


def _declare_checked(function: Any, result: type, *arguments: type) -> Callable[..., int]:
    """Declare a function that returns zero when it fails, and make it raise OSError instead."""

    def raise_on_zero(value: int | None, *_: object) -> int:
        if not value:
            raise ctypes.WinError(ctypes.get_last_error())
        return value

    function.errcheck = raise_on_zero
    return _declare(function, result, *arguments)


CreateJobObject = _declare_checked(_kernel32.CreateJobObjectW, HANDLE, LPVOID, LPCWSTR)
SetInformationJobObject = _declare_checked(_kernel32.SetInformationJobObject, BOOL, HANDLE, INT, LPVOID, DWORD)
QueryInformationJobObject = _declare_checked(
    _kernel32.QueryInformationJobObject, BOOL, HANDLE, INT, LPVOID, DWORD, LPVOID
)
AssignProcessToJobObject = _declare_checked(_kernel32.AssignProcessToJobObject, BOOL, HANDLE, HANDLE)
TerminateJobObject = _declare_checked(_kernel32.TerminateJobObject, BOOL, HANDLE, UINT)

# These have no failure to report.
GetConsoleCP = _declare(_kernel32.GetConsoleCP, UINT)
GetDriveType = _declare(_kernel32.GetDriveTypeW, UINT, LPCWSTR)
timeBeginPeriod = _declare(ctypes.WinDLL("winmm").timeBeginPeriod, UINT, UINT)

# These return a status, which is negative for a failure.
NtSuspendProcess = _declare(_ntdll.NtSuspendProcess, LONG, HANDLE)
NtResumeProcess = _declare(_ntdll.NtResumeProcess, LONG, HANDLE)
NtQuerySystemInformation = _declare(_ntdll.NtQuerySystemInformation, LONG, INT, LPVOID, ULONG, LPVOID)

"""The Windows calls that the standard library does not wrap, with their types. Each raises OSError when it fails."""

import ctypes
import sys
from collections.abc import Callable
from ctypes.wintypes import BOOL, DWORD, HANDLE, INT, LONG, LPCWSTR, LPVOID, UINT, ULONG
from typing import Any

assert sys.platform == "win32"

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)
_ntdll = ctypes.WinDLL("ntdll")


def _declared(function: Any, result: type, *arguments: type) -> Callable[..., int]:
    function.restype, function.argtypes = result, arguments
    declared: Callable[..., int] = function
    return declared


def _checked(function: Any, result: type, *arguments: type) -> Callable[..., int]:
    def raise_on_zero(value: int | None, *_: object) -> int:
        if not value:
            raise ctypes.WinError(ctypes.get_last_error())
        return value

    function.errcheck = raise_on_zero
    return _declared(function, result, *arguments)


CreateJobObject = _checked(_kernel32.CreateJobObjectW, HANDLE, LPVOID, LPCWSTR)
SetInformationJobObject = _checked(_kernel32.SetInformationJobObject, BOOL, HANDLE, INT, LPVOID, DWORD)
QueryInformationJobObject = _checked(_kernel32.QueryInformationJobObject, BOOL, HANDLE, INT, LPVOID, DWORD, LPVOID)
AssignProcessToJobObject = _checked(_kernel32.AssignProcessToJobObject, BOOL, HANDLE, HANDLE)
TerminateJobObject = _checked(_kernel32.TerminateJobObject, BOOL, HANDLE, UINT)

# These have no failure to report.
GetConsoleCP = _declared(_kernel32.GetConsoleCP, UINT)
GetDriveType = _declared(_kernel32.GetDriveTypeW, UINT, LPCWSTR)
timeBeginPeriod = _declared(ctypes.WinDLL("winmm").timeBeginPeriod, UINT, UINT)

# These return a status, which is negative for a failure.
NtSuspendProcess = _declared(_ntdll.NtSuspendProcess, LONG, HANDLE)
NtResumeProcess = _declared(_ntdll.NtResumeProcess, LONG, HANDLE)
NtQuerySystemInformation = _declared(_ntdll.NtQuerySystemInformation, LONG, INT, LPVOID, ULONG, LPVOID)

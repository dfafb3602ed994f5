"""Compile functions with Numba, and keep the machine code on disk for the next run."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# The compiled code allocates nothing, so it needs no reference counting (`_nrt`), which would slow every call.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_PACKAGE = Path(__file__).parent
_SOURCES = [*sorted(_PACKAGE.glob("*.py")), *sorted(_PACKAGE.parent.glob("games/bouffon/**/*.py"))]
_SOURCE_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def compiled(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(
        Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)
    )


def compiled_for_python(function: Function) -> Function:
    """Compile a function that Python calls. Other threads can run while it does."""
    # Numba notices a change only in the function's own file. The digest gives the cached code a new name after a change
    # in any file that it takes a function or a constant from.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))

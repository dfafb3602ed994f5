"""Make "fork" the default start method of multiprocessing in a sandboxed bot, on Python 3.14 and later.

Python runs this file at startup. From 3.14 on, multiprocessing starts processes through a server, which needs a socket
that the sandbox refuses. This file costs nothing for a bot that never imports multiprocessing.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ForkByDefault:
    """This import hook changes the default start method when `multiprocessing.context` is loaded."""

    def find_spec(self, name: str, *_: object) -> Any:
        if name != "multiprocessing.context":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, sys.modules["multiprocessing"].__path__)
        load = spec.loader.exec_module

        def load_and_patch(module: Any) -> None:
            load(module)
            # This avoids set_start_method, because the bot could then not call that function itself.
            module._default_context._default_context = module._concrete_contexts["fork"]

        spec.loader.exec_module = load_and_patch
        return spec


sys.meta_path.insert(0, _ForkByDefault())

# This file hides the host's own sitecustomize, which some distributions need, so import that one too.
sys.path.remove(os.path.dirname(__file__))
_this_module = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = _this_module

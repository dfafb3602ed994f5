"""A sandboxed bot's Python runs this as it starts, from 3.14 on.

There multiprocessing starts its processes through a server, which needs a socket that the sandbox refuses. This
makes forking the default, as it was before, and costs a bot that never imports multiprocessing nothing.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _ForkByDefault:
    """An import hook."""

    def find_spec(self, name: str, *_: object) -> Any:
        if name != "multiprocessing.context":
            return None
        from importlib.machinery import PathFinder

        spec: Any = PathFinder.find_spec(name, sys.modules["multiprocessing"].__path__)
        load = spec.loader.exec_module

        def load_and_mend(module: Any) -> None:
            load(module)
            # Not set_start_method, which a bot could then not call itself.
            module._default_context._default_context = module._concrete_contexts["fork"]

        spec.loader.exec_module = load_and_mend
        return spec


sys.meta_path.insert(0, _ForkByDefault())

# This file hides the host's own, which some distributions need.
sys.path.remove(os.path.dirname(__file__))
_this = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = _this

"""Run a command as an ordinary user. Usage, as root: as_nobody.py FOLDER COMMAND...

The Python and the toolchains under test may live in root's home, so in a private mount namespace each closed
folder on the way to them, to arena and to FOLDER is covered by an open one that holds only those.
"""

import os
import pwd
import sys
from pathlib import Path

import arena
from arena.sandbox import libc
from arena.submissions.languages.toolchains import SYSTEM_PATH, find_tool

NOBODY = 65534
NEW_MOUNTS, BIND, RECURSIVE, PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000

libc.call("unshare", NEW_MOUNTS)
libc.call("mount", None, b"/", None, RECURSIVE | PRIVATE, None)
home, os.environ["HOME"] = os.environ["HOME"], pwd.getpwuid(0).pw_dir  # Version managers look in root's home.
tools = [tool for name in ("rustc", "node", "go", "javac") if (tool := find_tool(name)) and tool.readable]
wanted = [sys.prefix, sys.base_prefix, Path(arena.__file__).parent, sys.argv[1]]
wanted += [path for tool in tools for path in tool.readable if os.path.isdir(path)]
needed = sorted({Path(path).resolve() for path in wanted})
handles = {path: os.open(path, os.O_PATH) for path in needed}
for path, handle in handles.items():
    for parent in reversed(path.parents):
        if parent.exists() and not parent.stat().st_mode & 0o001:
            libc.call("mount", b"tmpfs", bytes(parent), b"tmpfs", 0, b"mode=755")
    if not path.exists():
        path.mkdir(parents=True)
        libc.call("mount", f"/proc/self/fd/{handle}".encode(), bytes(path), None, BIND | RECURSIVE, None)
os.chdir(sys.argv[1])
os.setgroups([])
os.setgid(NOBODY)
os.setuid(NOBODY)
search = [*(os.path.dirname(tool.path) for tool in tools), *SYSTEM_PATH]
os.execvpe(sys.argv[2], sys.argv[2:], os.environ | {"HOME": home, "PATH": ":".join(search)})

"""Clean up the errors that a bot or a build printed, so that they show only the author's own files."""

import os
import re
import sys

from arena.sandbox.transport import RunEnvironment

_RUNTIME_FRAMES = re.compile(
    r'^  File "arena/sdk/.*\n(?:    .*\n)*'  # Python shows the code of a frame on the lines below it.
    r"|^[ \t]+at (?:.{0,300} \()?node:[\w/:]+\)?\n"
    r"|^[ \t]+at (?:java\.base/|System\.).*\n",
    re.MULTILINE,
)


def without_host_paths(text: str, environment: RunEnvironment) -> str:
    """Return the text with this host's paths removed or shortened.

    Those paths mean nothing to the bot's author, and they would make the exports of two hosts differ.
    """
    if environment.folder:
        text = text.replace(os.path.join(environment.folder, ""), "")
    if environment.scratch:
        text = text.replace(environment.scratch, "$TMPDIR")
    if os.sep != "/":
        text = re.sub(r'File "[^"\n]{0,300}"', _to_unix_path, text)
    return re.sub(r'File "/[^"\n]{0,300}/((?:arena|python3[.\d]*)/)', r'File "\1', text)


def without_runtime_frames(text: str) -> str:
    """Remove the frames of arena's SDK, and of Node, Java and .NET, from the stack traces in a text.

    They would push the author's own frames, or the error itself, out of a short excerpt. The text must have no host
    paths.
    """
    return _RUNTIME_FRAMES.sub("", text + "\n").removesuffix("\n")


def _to_unix_path(match: re.Match[str]) -> str:
    """Rewrite a `File "..."` of a Python traceback on Windows as it would appear on Unix."""
    library = f"/python{sys.version_info.major}.{sys.version_info.minor}/"
    return re.sub(r'"[A-Za-z]:', '"', match[0].replace("\\", "/")).replace("/Lib/", library)

"""What a host offers, and the way to a sandbox from one that has none."""

from dataclasses import dataclass

from arena.sandbox.command import Isolation

BY_CONTAINER = """\
To run other people's bots, use a Linux container or VM (Linux 5.13 or later). In the league's folder:
  docker run --rm -it -v "$PWD":/league -v /path/to/arena:/arena -w /league python:3.12 \\
    sh -c 'pip install /arena && arena doctor && arena run league.yaml'
docs/guides/laptops.md has this recipe and one for a VM."""
BY_WSL = """\
To run other people's bots, use Linux through WSL2: run `wsl --install` in PowerShell as an administrator, open \
Ubuntu, and install arena in your home folder there. docs/guides/laptops.md has the steps."""


@dataclass(frozen=True)
class Support:
    isolation: Isolation | None
    obstacle: str = ""
    """Why there is no sandbox, or why it has no namespaces."""
    shortfalls: tuple[str, ...] = ()
    """Each stated limit that a bot does not get here, with the fix."""
    way_to_a_sandbox: str = BY_CONTAINER

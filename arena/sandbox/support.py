"""Describe which sandbox a host supports, and how to get one on a host that has none."""

from dataclasses import dataclass

from arena.sandbox.command import Isolation

CONTAINER_ADVICE = """\
To run other people's bots, use a Linux container or VM (Linux 5.13 or later). In the league's folder:
  docker run --rm -it -v "$PWD":/league -v /path/to/arena:/arena -w /league python:3.12 \\
    sh -c 'pip install /arena && arena doctor && arena run league.yaml'
docs/guides/laptops.md has this recipe and one for a VM."""
WSL_ADVICE = """\
To run other people's bots, use Linux through WSL2: run `wsl --install` in PowerShell as an administrator, open \
Ubuntu, and install arena in your home folder there. docs/guides/laptops.md has the steps."""


@dataclass(frozen=True)
class SandboxSupport:
    isolation: Isolation | None
    """The sandbox can use these kernel features here. It is None if this host has no sandbox."""
    obstacle: str = ""
    """The obstacle is the reason why there is no sandbox, or why the sandbox has no namespaces."""
    shortfalls: tuple[str, ...] = ()
    """Each message names a documented limit that a bot does not get on this host, and says how to fix that."""
    setup_advice: str = CONTAINER_ADVICE
    """This advice tells the user how to get a sandbox if the host has none."""

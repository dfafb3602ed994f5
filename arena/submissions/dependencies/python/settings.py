"""Ask the host's pip where it would look for packages, because uv does not read pip's configuration."""

import ast
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from arena.common.errors import HostError

MAX_TIMEOUT_SECONDS = 60
"""This is the longest wait for an answer. All tries together stay below the time limit for a bot's packages."""
MAX_RETRIES = 2

_SECTIONS_BY_PRECEDENCE = ("global", "install", ":env:")
_DEFAULT_TIMEOUT_SECONDS = 15


@dataclass(frozen=True, repr=False)
class PipSettings:
    """These settings are never printed, because an address may hold a password."""

    indexes: tuple[str, ...]
    """Each index has one page for each project. The first is the main index."""
    link_pages: tuple[str, ...]
    """These come from `find-links`. Each is a single page or folder for all projects."""
    proxy: str
    certificates: str
    """This file or folder holds the certificates of more authorities to trust."""
    client_certificate: str
    trusted_hosts: tuple[str, ...]
    """TLS is not verified for these hosts. Each may have a port."""
    timeout: float
    retries: int

    @property
    def sources(self) -> tuple[str, ...]:
        return (*self.indexes, *self.link_pages)


def host_settings() -> PipSettings:
    try:
        return _parse_settings(_read_pip_configuration())
    except (OSError, subprocess.SubprocessError, ValueError, SyntaxError):
        raise HostError(
            f"Cannot read pip's configuration, which names the package index. See what `{sys.executable} -m pip "
            "config list` says, and install pip there if it is missing."
        ) from None


def _read_pip_configuration() -> dict[str, str]:
    """Return the options that `pip install` would take from its files and from the environment."""
    lines = re.findall(r"(?m)^([^.\s]+)\.([\w-]+)=(.+)$", _run_pip("config", "list"))
    options = {}
    for wanted_section in _SECTIONS_BY_PRECEDENCE:
        for section, key, literal in lines:
            if section == wanted_section and (value := ast.literal_eval(literal)):
                options[key.removeprefix("default-")] = value
    return options


def _default_index() -> str:
    """Return the index that pip uses if none is configured. Only its help text says which that is."""
    match = re.search(r"--index-url.*?\(default:?\s+(\S+)\)", _run_pip("--isolated", "install", "--help"), re.DOTALL)
    if match is None:
        raise ValueError
    return match[1]


def _run_pip(*arguments: str) -> str:
    # A pip that is set to be quiet would print nothing.
    env = os.environ | {"PIP_QUIET": "0", "PYTHONIOENCODING": "utf-8", "COLUMNS": "1000", "NO_COLOR": "1"}
    command = [sys.executable, "-P", "-m", "pip", *arguments]
    result = subprocess.run(
        command, cwd="/", env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=120,
        check=True,
    )  # fmt: skip
    return result.stdout


def _parse_settings(options: dict[str, str]) -> PipSettings:
    indexes = []
    if options.get("no-index", "").lower() not in ("1", "y", "yes", "t", "true", "on"):
        indexes = [options.get("index-url") or _default_index(), *options.get("extra-index-url", "").split()]
    return PipSettings(
        indexes=_as_urls(indexes),
        link_pages=_as_urls(options.get("find-links", "").split()),
        proxy=options.get("proxy", ""),
        certificates=os.path.expanduser(options.get("cert", "")),
        client_certificate=os.path.expanduser(options.get("client-cert", "")),
        trusted_hosts=tuple(options.get("trusted-host", "").split()),
        timeout=min(float(options.get("timeout", _DEFAULT_TIMEOUT_SECONDS)), MAX_TIMEOUT_SECONDS),
        retries=max(0, min(int(options.get("retries", MAX_RETRIES)), MAX_RETRIES)),
    )


def _as_urls(locations: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_as_url, locations)))


def _as_url(location: str) -> str:
    if re.match("(https?|file):", location):
        return location
    # This is a mistyped URL, which may hold a password, so it must not be shown as a path.
    if "@" in location and not os.path.exists(location):
        raise ValueError
    return Path(os.path.expanduser(location)).absolute().as_uri()

"""Asks the host's pip where it would look for packages. That is all that pip is run for."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.common.errors import HostError
from arena.submissions.dependencies.network import Connection, split_credentials

# `pip config list` leaves out the defaults, and prints nothing at all where pip is set to be quiet.
_QUESTION = """
import json
from pip._internal.commands import create_command
print(json.dumps(vars(create_command("install").parse_args([])[0]), default=str))
"""


@dataclass(frozen=True, repr=False)
class Settings:
    indexes: tuple[str, ...]
    """Each has a page for each project."""
    link_pages: tuple[str, ...]
    """From `find-links`: each is one page or folder for all projects."""
    connection: Connection


def host_settings() -> Settings:
    try:
        return _settings(_ask_pip())
    except (OSError, subprocess.SubprocessError, ValueError, LookupError):
        raise HostError(
            f"Cannot read pip's configuration, which names the package index. See what `{sys.executable} -m pip "
            "config list` says, and install pip there if it is missing."
        ) from None


def _ask_pip() -> dict[str, Any]:
    command = [sys.executable, "-P", "-c", _QUESTION]
    done = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=True)
    options: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return options


def _settings(options: dict[str, Any]) -> Settings:
    authorizations: dict[str, str] = {}

    def addresses(places: list[str]) -> tuple[str, ...]:
        pairs = [split_credentials(_as_url(place)) for place in places]
        for _, credentials in pairs:
            authorizations.update(credentials)
        return tuple(dict.fromkeys(url for url, _ in pairs))

    indexes = addresses([] if options["no_index"] else [options["index_url"], *options["extra_index_urls"]])
    link_pages = addresses(options["find_links"])
    connection = Connection(
        "pip",
        authorizations,
        proxy=options["proxy"] or "",
        certificate_files=(options["cert"],) if options["cert"] else (),
        client_certificate=options["client_cert"],
        unverified_hosts=tuple(options["trusted_hosts"]),
        timeout=options["timeout"],
        retries=options["retries"],
    )
    return Settings(indexes, link_pages, connection)


def _as_url(place: str) -> str:
    if re.match("(https?|file):", place):
        return place
    if "@" in place and not os.path.exists(place):  # A mistyped address, which must not be shown as a path would be.
        raise ValueError
    return Path(os.path.expanduser(place)).absolute().as_uri()

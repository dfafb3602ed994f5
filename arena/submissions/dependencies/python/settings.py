"""Ask the host's pip where it would look for packages. pip is not run for anything else."""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.common.errors import HostError
from arena.submissions.dependencies.network import ConnectionSettings, split_credentials

# `pip config list` leaves out the defaults, and prints nothing at all where pip is set to be quiet.
_PRINT_OPTIONS_SCRIPT = """
import json
from pip._internal.commands import create_command
print(json.dumps(vars(create_command("install").parse_args([])[0]), default=str))
"""


@dataclass(frozen=True, repr=False)
class PipSettings:
    indexes: tuple[str, ...]
    """Each index has one page for each project."""
    link_pages: tuple[str, ...]
    """These come from `find-links`. Each is a single page or folder for all projects."""
    connection: ConnectionSettings


def host_settings() -> PipSettings:
    try:
        return _parse_settings(_read_pip_options())
    except (OSError, subprocess.SubprocessError, ValueError, LookupError):
        raise HostError(
            f"Cannot read pip's configuration, which names the package index. See what `{sys.executable} -m pip "
            "config list` says, and install pip there if it is missing."
        ) from None


def _read_pip_options() -> dict[str, Any]:
    command = [sys.executable, "-P", "-c", _PRINT_OPTIONS_SCRIPT]
    result = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=True)
    options: dict[str, Any] = json.loads(result.stdout.splitlines()[-1])
    return options


def _parse_settings(options: dict[str, Any]) -> PipSettings:
    authorizations: dict[str, str] = {}

    def addresses(locations: list[str]) -> tuple[str, ...]:
        pairs = [split_credentials(_as_url(location)) for location in locations]
        for _, credentials in pairs:
            authorizations.update(credentials)
        return tuple(dict.fromkeys(url for url, _ in pairs))

    indexes = addresses([] if options["no_index"] else [options["index_url"], *options["extra_index_urls"]])
    link_pages = addresses(options["find_links"])
    connection = ConnectionSettings(
        "pip",
        authorizations,
        proxy=options["proxy"] or "",
        certificate_files=(options["cert"],) if options["cert"] else (),
        client_certificate=options["client_cert"],
        unverified_hosts=tuple(options["trusted_hosts"]),
        timeout=options["timeout"],
        retries=options["retries"],
    )
    return PipSettings(indexes, link_pages, connection)


def _as_url(location: str) -> str:
    if re.match("(https?|file):", location):
        return location
    # This is a mistyped URL, which may hold a password, so it must not be shown as a path.
    if "@" in location and not os.path.exists(location):
        raise ValueError
    return Path(os.path.expanduser(location)).absolute().as_uri()

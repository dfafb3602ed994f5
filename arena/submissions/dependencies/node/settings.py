"""The host's npm configuration. npm is run only to tell its defaults, and never near a submission."""

import base64
import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.common.errors import HostError
from arena.submissions.dependencies.network import (
    MOST_RETRIES,
    Connection,
    basic_authorization,
    origin,
    split_credentials,
)

_PREFIX = "npm_config_"


@dataclass(frozen=True, repr=False)
class Settings:
    registries: dict[str, str]
    """By scope, such as `@types`, or "" for all the others. Each ends with a slash."""
    connection: Connection


def host_settings() -> Settings:
    try:
        # npm hides credentials when it lists its settings, so its files are read again here.
        told, variables = _ask_npm(), _from_variables()
        user_file = os.path.expanduser(variables.get("userconfig", "~/.npmrc"))
        options = told | _from_file(told.get("globalconfig", os.devnull)) | _from_file(user_file) | variables
        if "registry" not in options:
            raise HostError("This host has no `npm` to name a registry. Install npm, or set npm_config_registry.")
        return _settings(options)
    except (OSError, subprocess.SubprocessError, ValueError):
        raise HostError("Cannot read npm's configuration, which names the registry. See `npm config list`.") from None


def _ask_npm() -> dict[str, str]:
    npm = shutil.which("npm")
    if npm is None:
        return {}
    command = [npm, "config", "list", "--json", "--global", "--logs-max=0", "--no-update-notifier"]
    done = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=True)
    return {key: _as_text(value) for key, value in json.loads(done.stdout).items() if value is not None}


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def _from_variables() -> dict[str, str]:
    options = {}
    for name, value in os.environ.items():
        if name.lower().startswith(_PREFIX) and value:
            key = name[len(_PREFIX) :]
            options[key if key.startswith("//") else re.sub("(?!^)_", "-", key).lower()] = value
    return options


def _from_file(path: str) -> dict[str, str]:
    options = {}
    with suppress(FileNotFoundError):
        for line in Path(path).read_text("utf-8-sig", errors="replace").splitlines():
            key, equals, value = (part.strip() for part in line.partition("="))
            if equals and not key.startswith(("#", ";")):
                options[_expanded(key)] = _expanded(_unquoted(value))
    return options


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace("\\n", "\n")
    return re.sub(r"\\([;#\\])", r"\1", re.split(r"(?<!\\)[;#]", value)[0].strip())


def _expanded(text: str) -> str:
    return re.sub(r"\$\{(\w+)(\?)?\}", lambda match: os.environ.get(match[1], "" if match[2] else match[0]), text)


def _settings(options: dict[str, str]) -> Settings:
    options = {key: value for key, value in options.items() if value != "null"}
    registries: dict[str, str] = {}
    authorizations: dict[str, str] = {}
    for key, value in options.items():
        if match := re.fullmatch(r"(?:(@[^:]+):)?registry", key):
            if not value.startswith(("http://", "https://")):
                raise ValueError
            registries[match[1] or ""], credentials = split_credentials(value.rstrip("/") + "/")
            authorizations |= credentials
    for start in sorted({key.rpartition(":")[0] for key in options if key.startswith("//")}):
        if header := _authorization(options, start):
            authorizations[f"//{origin('https:' + start)}/{start[2:].partition('/')[2]}".rstrip("/") + "/"] = header
    proxy = options.get("https-proxy") or options.get("proxy", "")
    start = "//" + registries[""].partition("//")[2]
    certificate, key = options.get(f"{start}:certfile"), options.get(f"{start}:keyfile", "")
    connection = Connection(
        "npm",
        authorizations,
        proxy="" if proxy == "false" else proxy,
        no_proxy=options.get("noproxy", "").replace("\n", ","),
        certificate_files=tuple(filter(None, (options.get("cafile"), os.environ.get("NODE_EXTRA_CA_CERTS")))),
        certificate_text="" if options.get("cafile") else options.get("ca", ""),
        client_certificate=(certificate, key) if certificate and key else None,
        unverified_hosts=("*",) if options.get("strict-ssl") == "false" else (),
        timeout=float(options.get("fetch-timeout", 0)) / 1000 or Connection.timeout,
        retries=int(options.get("fetch-retries", MOST_RETRIES)),
    )
    return Settings(registries, connection)


def _authorization(options: dict[str, str], start: str) -> str | None:
    if token := options.get(f"{start}:_authToken"):
        return f"Bearer {token}"
    if encoded := options.get(f"{start}:_auth"):
        return f"Basic {encoded}"
    if (user := options.get(f"{start}:username")) and (password := options.get(f"{start}:_password")):
        return basic_authorization(user, base64.b64decode(password).decode())
    return None

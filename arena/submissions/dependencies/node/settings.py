"""Read the host's npm configuration. npm is run only to list its defaults, and never in a submission's folder."""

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
    MAX_RETRIES,
    ConnectionSettings,
    basic_authorization,
    origin,
    split_credentials,
)

_VARIABLE_PREFIX = "npm_config_"


@dataclass(frozen=True, repr=False)
class NpmSettings:
    registries: dict[str, str]
    """The keys are scopes such as `@types`, and "" for all other packages. Each URL ends with a slash."""
    connection: ConnectionSettings


def host_settings() -> NpmSettings:
    try:
        # npm hides credentials when it lists its settings, so its files are read again here.
        npm_options = _list_npm_config()
        variables = _options_from_variables()
        user_file = os.path.expanduser(variables.get("userconfig", "~/.npmrc"))
        options = (
            npm_options
            | _options_from_file(npm_options.get("globalconfig", os.devnull))
            | _options_from_file(user_file)
            | variables
        )
        if "registry" not in options:
            raise HostError("This host has no `npm` to name a registry. Install npm, or set npm_config_registry.")
        return _parse_settings(options)
    except (OSError, subprocess.SubprocessError, ValueError):
        raise HostError("Cannot read npm's configuration, which names the registry. See `npm config list`.") from None


def _list_npm_config() -> dict[str, str]:
    npm = shutil.which("npm")
    if npm is None:
        return {}
    command = [npm, "config", "list", "--json", "--global", "--logs-max=0", "--no-update-notifier"]
    result = subprocess.run(command, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=120, check=True)
    return {key: _as_text(value) for key, value in json.loads(result.stdout).items() if value is not None}


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value)


def _options_from_variables() -> dict[str, str]:
    options = {}
    for name, value in os.environ.items():
        if name.lower().startswith(_VARIABLE_PREFIX) and value:
            key = name[len(_VARIABLE_PREFIX) :]
            options[key if key.startswith("//") else re.sub("(?!^)_", "-", key).lower()] = value
    return options


def _options_from_file(path: str) -> dict[str, str]:
    options = {}
    with suppress(FileNotFoundError):
        for line in Path(path).read_text("utf-8-sig", errors="replace").splitlines():
            key, equals, value = (part.strip() for part in line.partition("="))
            if equals and not key.startswith(("#", ";")):
                options[_expand_variables(key)] = _expand_variables(_unquoted(value))
    return options


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace("\\n", "\n")
    return re.sub(r"\\([;#\\])", r"\1", re.split(r"(?<!\\)[;#]", value)[0].strip())


def _expand_variables(text: str) -> str:
    return re.sub(r"\$\{(\w+)(\?)?\}", lambda match: os.environ.get(match[1], "" if match[2] else match[0]), text)


def _parse_settings(options: dict[str, str]) -> NpmSettings:
    options = {key: value for key, value in options.items() if value != "null"}
    registries: dict[str, str] = {}
    authorizations: dict[str, str] = {}
    for key, value in options.items():
        if match := re.fullmatch(r"(?:(@[^:]+):)?registry", key):
            if not value.startswith(("http://", "https://")):
                raise ValueError
            registries[match[1] or ""], credentials = split_credentials(value.rstrip("/") + "/")
            authorizations |= credentials
    for url_prefix in sorted({key.rpartition(":")[0] for key in options if key.startswith("//")}):
        if header := _authorization(options, url_prefix):
            authorizations[
                f"//{origin('https:' + url_prefix)}/{url_prefix[2:].partition('/')[2]}".rstrip("/") + "/"
            ] = header
    proxy = options.get("https-proxy") or options.get("proxy", "")
    url_prefix = "//" + registries[""].partition("//")[2]
    certificate, key = options.get(f"{url_prefix}:certfile"), options.get(f"{url_prefix}:keyfile", "")
    connection = ConnectionSettings(
        "npm",
        authorizations,
        proxy="" if proxy == "false" else proxy,
        no_proxy=options.get("noproxy", "").replace("\n", ","),
        certificate_files=tuple(filter(None, (options.get("cafile"), os.environ.get("NODE_EXTRA_CA_CERTS")))),
        certificate_text="" if options.get("cafile") else options.get("ca", ""),
        client_certificate=(certificate, key) if certificate and key else None,
        unverified_hosts=("*",) if options.get("strict-ssl") == "false" else (),
        timeout=float(options.get("fetch-timeout", 0)) / 1000 or ConnectionSettings.timeout,
        retries=int(options.get("fetch-retries", MAX_RETRIES)),
    )
    return NpmSettings(registries, connection)


def _authorization(options: dict[str, str], url_prefix: str) -> str | None:
    if token := options.get(f"{url_prefix}:_authToken"):
        return f"Bearer {token}"
    if encoded := options.get(f"{url_prefix}:_auth"):
        return f"Basic {encoded}"
    if (user := options.get(f"{url_prefix}:username")) and (password := options.get(f"{url_prefix}:_password")):
        return basic_authorization(user, base64.b64decode(password).decode())
    return None

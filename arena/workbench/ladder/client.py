"""Send requests to the server of a live competition, with the token that `arena login` saved for it."""

import json
import os
import re
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
from platformdirs import user_config_path

from arena.common.atomic import write_atomically
from arena.common.errors import HostError, InputError
from arena.common.text import one_line, quote
from arena.common.urls import parse_origin

_CONNECT_TIMEOUT_SECONDS = 20
_READ_TIMEOUT_SECONDS = 120
_SIGN_IN_PATH = re.compile(r"/sign-in/(\w+)/?")


@dataclass(frozen=True)
class ServerClient:
    origin: str
    token: str | None = None

    def request(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        """Send a request, and return the JSON object in the response.

        Raise InputError with the server's message if it refuses the request. Raise HostError for a failure that may be
        temporary.
        """

        def add_token(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
            """Add the token. This function is passed as `auth`, so that a .netrc file cannot replace the token."""
            if self.token:
                prepared.headers["Authorization"] = f"Bearer {self.token}"
            return prepared

        timeout = _CONNECT_TIMEOUT_SECONDS, _READ_TIMEOUT_SECONDS
        try:
            response = requests.request(
                method, self.origin + path, auth=add_token, timeout=timeout, allow_redirects=False, **options
            )
        except requests.exceptions.SSLError:
            raise HostError(
                f"No secure connection to {self.origin} could be made. Check the address, or tell your teacher."
            ) from None
        except (requests.RequestException, ValueError):
            raise HostError(f"{self.origin} does not answer. Check the address and your connection.") from None
        return self._parse_response(response)

    def _parse_response(self, response: requests.Response) -> dict[str, Any]:
        if response.is_redirect:
            raise InputError(f"{self.origin} has moved to {quote(response.headers['Location'])}. Use that address.")
        error_class = HostError if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR else InputError
        try:
            body = response.json()
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise error_class(
                f"{self.origin} gave status {response.status_code}, and not as arena's server does. Check the address."
            )
        if not response.ok:
            raise error_class(one_line(str(body.get("error", f"{self.origin} gave status {response.status_code}."))))
        return body


def parse_server_origin(url: str) -> str:
    """Return the scheme, host and port of a server, from the URL of any of its pages."""
    if origin := parse_origin(url.strip()):
        return origin.lower()
    raise InputError(f"{quote(url)} is no server's address. Write one such as https://arena.example.org.")


def signed_in_client(url: str) -> ServerClient:
    """Return a client with the token from ARENA_TOKEN, or else the saved one. Raise InputError if there is neither."""
    origin = parse_server_origin(url)
    if token := os.environ.get("ARENA_TOKEN", "").strip():
        if not re.fullmatch(r"\w+", token, re.ASCII):
            raise InputError(
                "ARENA_TOKEN holds no token. Make one on your page; or, for a link, run `arena login LINK`."
            )
        return ServerClient(origin, token)
    if token := _load_tokens().get(origin, ""):
        return ServerClient(origin, token)
    raise InputError(
        f"You are not signed in to {origin}. Make a sign-in link on your page there, and run `arena login LINK`; or "
        "put a token in ARENA_TOKEN."
    )


def log_in(link: str) -> tuple[str, str]:
    """Exchange a sign-in link for a token, and save it. Return the server's origin and the name of the account."""
    origin = parse_server_origin(link)
    match = _SIGN_IN_PATH.fullmatch(urlsplit(link.strip()).path)
    if not match:
        raise InputError(f"That is no sign-in link. One looks like {origin}/sign-in/..., and your page makes them.")
    tokens = _load_tokens()
    _save_tokens(tokens)  # A link works only once, so first make sure that the file can be written.
    body = ServerClient(origin).request("POST", "/api/sign-in", json={"link": match[1]})
    _save_tokens(tokens | {origin: str(body.get("token", ""))})
    return origin, str(body.get("name", ""))


def _tokens_file() -> Path:
    return user_config_path("arena", appauthor=False) / "tokens.json"


def _load_tokens() -> dict[str, str]:
    """Return the saved tokens, by the origin of their server."""
    path = _tokens_file()
    try:
        tokens = json.loads(path.read_bytes()) if path.exists() else {}
    except (OSError, ValueError):
        tokens = None
    if not (isinstance(tokens, dict) and all(isinstance(token, str) for token in tokens.values())):
        raise InputError(f"Cannot read your tokens in {path}. Delete it, and sign in again with `arena login LINK`.")
    return tokens


def _save_tokens(tokens: dict[str, str]) -> None:
    """Write the tokens to a file that only its owner can read."""
    path = _tokens_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, json.dumps(tokens, indent=1).encode())
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}. Put a token from your page in ARENA_TOKEN.") from None

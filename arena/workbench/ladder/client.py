"""Send requests to the server of a live competition, with the token that `arena login` saved for it."""

import json
import os
import re
import ssl
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
from platformdirs import user_config_path

from arena.common.atomic import write_atomically
from arena.common.errors import ArenaError, HostError, InputError
from arena.common.text import one_line, quote
from arena.common.urls import parse_origin

_CONNECT_TIMEOUT_SECONDS = 20
_READ_TIMEOUT_SECONDS = 120
_SIGN_IN_PATH = re.compile(r"/sign-in/(\w+)/?")
_CONNECTION_CLOSED_ERRORS = (BrokenPipeError, ConnectionAbortedError, ConnectionResetError, ssl.SSLEOFError)
_PROXY_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.PROXY_AUTHENTICATION_REQUIRED)
_PROXY_OUTAGES = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_SIZE_ADVICE = (
    "Send only the bot's own files. If that is still too large, ask your teacher to raise the proxy's limit (in "
    "nginx, `client_max_body_size`)."
)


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
        is_upload = "files" in options
        try:
            response = requests.request(
                method, self.origin + path, auth=add_token, timeout=timeout, allow_redirects=False, **options
            )
        except (requests.RequestException, ValueError) as error:
            raise self._connection_error(error, is_upload) from None
        return self._parse_response(response, is_upload)

    def _connection_error(self, error: Exception, is_upload: bool) -> HostError:
        if is_upload and _was_caused_by(error, _CONNECTION_CLOSED_ERRORS):
            return HostError(
                f"The connection to {self.origin} was closed during the upload. {self._advice_after_upload()} If this "
                f"happens again, the upload may be too large for a proxy in front of the server. {_SIZE_ADVICE}"
            )
        if is_upload and _was_caused_by(error, (TimeoutError,)):
            return HostError(f"{self.origin} did not answer the upload in time. {self._advice_after_upload()}")
        if isinstance(error, requests.exceptions.SSLError):
            return HostError(
                f"No secure connection to {self.origin} could be made. Check the address, or tell your teacher."
            )
        return HostError(f"{self.origin} does not answer. Check the address and your connection.")

    def _parse_response(self, response: requests.Response, is_upload: bool) -> dict[str, Any]:
        if response.is_redirect:
            raise InputError(f"{self.origin} has moved to {quote(response.headers['Location'])}. Use that address.")
        try:
            body = response.json()
        except ValueError:
            body = None
        if response.ok and isinstance(body, dict):
            return body
        if isinstance(body, dict) and isinstance(body.get("error"), str):
            raise _error_class(response.status_code)(one_line(body["error"]))
        raise self._foreign_response_error(response, is_upload)

    def _foreign_response_error(self, response: requests.Response, is_upload: bool) -> ArenaError:
        """Explain a response that arena's server did not write. It usually comes from a proxy."""
        status = response.status_code
        proxy = f"the proxy in front of {self.origin} (status {status})"
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return InputError(f"The upload is too large for {proxy}, so it did not reach the server. {_SIZE_ADVICE}")
        if status in _PROXY_REFUSALS:
            return InputError(
                f"The request was refused by {proxy}, and not by arena. The proxy may want a sign-in of its own, or "
                "allow only your school's network. Upload on your page in a browser, or tell your teacher."
            )
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            seconds = response.headers.get("Retry-After", "")
            delay = f"{seconds} s" if re.fullmatch("[0-9]{1,6}", seconds) else "a minute"
            return HostError(f"There were too many requests for {proxy}. Try again in {delay}.")
        if status in _PROXY_OUTAGES:
            advice = self._advice_after_upload() if is_upload else "Try again in a minute."
            return HostError(
                f"The server did not answer {proxy}. It may be stopped, restarting or busy. {advice} If this "
                "continues, tell your teacher."
            )
        return _error_class(status)(
            f"{self.origin} gave status {status}, and not as arena's server does. Check the address."
        )

    def _advice_after_upload(self) -> str:
        return f"See at {self.origin}/me whether the upload arrived, and send it again if it did not."


def _error_class(status: int) -> type[ArenaError]:
    return HostError if status >= HTTPStatus.INTERNAL_SERVER_ERROR else InputError


def _was_caused_by(error: BaseException | None, causes: tuple[type[BaseException], ...]) -> bool:
    """Return whether an error of these types started this one. The HTTP libraries wrap it several times."""
    while error is not None and not isinstance(error, causes):
        wrapped = (argument for argument in error.args if isinstance(argument, BaseException))
        error = next(wrapped, error.__cause__ or error.__context__)
    return error is not None


def parse_server_origin(url: str) -> str:
    """Return the scheme, host and port of a server, from the URL of any of its pages."""
    if origin := parse_origin(url.strip()):
        return origin.lower()
    raise InputError(f"{quote(url)} is not a server's address. Write one such as https://arena.example.org.")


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
        raise InputError(f"That is not a sign-in link, which looks like {origin}/sign-in/.... Make one on your page.")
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

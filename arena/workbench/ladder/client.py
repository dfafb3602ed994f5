"""Talks to a live competition's server, with the token that `arena login` saved for it."""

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

from arena.common.atomic import write_whole
from arena.common.errors import HostError, InputError
from arena.common.text import one_line, quote
from arena.common.urls import origin_in

_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 20, 120
_SIGN_IN = re.compile(r"/sign-in/(\w+)/?")


@dataclass(frozen=True)
class Server:
    origin: str
    token: str | None = None

    def ask(self, method: str, path: str, **request: Any) -> dict[str, Any]:
        """A refusal is an InputError, in the server's words. A HostError may pass."""

        def with_token(prepared: requests.PreparedRequest) -> requests.PreparedRequest:
            """As `auth`, so that no .netrc takes its place."""
            if self.token:
                prepared.headers["Authorization"] = f"Bearer {self.token}"
            return prepared

        timeout = _SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER
        try:
            response = requests.request(
                method, self.origin + path, auth=with_token, timeout=timeout, allow_redirects=False, **request
            )
        except requests.exceptions.SSLError:
            raise HostError(
                f"No secure connection to {self.origin} could be made. Check the address, or tell your teacher."
            ) from None
        except (requests.RequestException, ValueError):
            raise HostError(f"{self.origin} does not answer. Check the address and your connection.") from None
        return self._answer_in(response)

    def _answer_in(self, response: requests.Response) -> dict[str, Any]:
        if response.is_redirect:
            raise InputError(f"{self.origin} has moved to {quote(response.headers['Location'])}. Use that address.")
        failure = HostError if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR else InputError
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise failure(
                f"{self.origin} gave status {response.status_code}, and not as arena's server does. Check the address."
            )
        if not response.ok:
            raise failure(one_line(str(answer.get("error", f"{self.origin} gave status {response.status_code}."))))
        return answer


def origin_of(url: str) -> str:
    """Any page of a server names it."""
    if origin := origin_in(url.strip()):
        return origin.lower()
    raise InputError(f"{quote(url)} is no server's address. Write one such as https://arena.example.org.")


def signed_in_at(url: str) -> Server:
    origin = origin_of(url)
    if token := os.environ.get("ARENA_TOKEN", "").strip():
        if not re.fullmatch(r"\w+", token, re.ASCII):
            raise InputError(
                "ARENA_TOKEN holds no token. Make one on your page; or, for a link, run `arena login LINK`."
            )
        return Server(origin, token)
    if token := _saved_tokens().get(origin, ""):
        return Server(origin, token)
    raise InputError(
        f"You are not signed in to {origin}. Make a sign-in link on your page there, and run `arena login LINK`; or "
        "put a token in ARENA_TOKEN."
    )


def log_in(link: str) -> tuple[str, str]:
    """Returns the server, and whom it takes you for."""
    origin = origin_of(link)
    if not (found := _SIGN_IN.fullmatch(urlsplit(link.strip()).path)):
        raise InputError(f"That is no sign-in link. One looks like {origin}/sign-in/..., and your page makes them.")
    _save_tokens(tokens := _saved_tokens())  # A link works once, so the file is tried first.
    answer = Server(origin).ask("POST", "/api/sign-in", json={"link": found[1]})
    _save_tokens(tokens | {origin: str(answer.get("token", ""))})
    return origin, str(answer.get("name", ""))


def _tokens_file() -> Path:
    return user_config_path("arena", appauthor=False) / "tokens.json"


def _saved_tokens() -> dict[str, str]:
    path = _tokens_file()
    try:
        found = json.loads(path.read_bytes()) if path.exists() else {}
    except (OSError, ValueError):
        found = None
    if not (isinstance(found, dict) and all(isinstance(token, str) for token in found.values())):
        raise InputError(f"Cannot read your tokens in {path}. Delete it, and sign in again with `arena login LINK`.")
    return found


def _save_tokens(tokens: dict[str, str]) -> None:
    """Only its owner can read the file."""
    path = _tokens_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(tokens, indent=1).encode())
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}. Put a token from your page in ARENA_TOKEN.") from None

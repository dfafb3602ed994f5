"""The tokens that `arena login` has saved, by server."""

import json
from pathlib import Path

from platformdirs import user_config_path

from arena.common.errors import HostError, InputError
from arena.common.system.files import write_whole


def tokens_file() -> Path:
    return user_config_path("arena", appauthor=False) / "tokens.json"


def saved_tokens() -> dict[str, str]:
    path = tokens_file()
    try:
        found = json.loads(path.read_bytes()) if path.exists() else {}
    except (OSError, ValueError):
        found = None
    if not (isinstance(found, dict) and all(isinstance(token, str) for token in found.values())):
        raise InputError(f"Cannot read your tokens in {path}. Delete it, and sign in again with `arena login LINK`.")
    return found


def save_tokens(tokens: dict[str, str]) -> None:
    """Only its owner can read the file."""
    path = tokens_file()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps(tokens, indent=1).encode())
    except OSError as error:
        raise HostError(f"Cannot write {path}: {error.strerror}. Put a token from your page in ARENA_TOKEN.") from None

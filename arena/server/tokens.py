"""Issue and check sign-in links, browser sessions and tokens for scripts. Only their hashes are stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass

from arena.server.accounts import Account
from arena.server.competition import Competition
from arena.server.database import Database

LINK, SESSION, TOKEN = "link", "session", "token"
LIFETIME_DAYS = {LINK: 30, SESSION: 365, TOKEN: 365}

_MAX_SECRETS_PER_KIND = 50
"""An account keeps this many secrets of each kind. Beyond that, the oldest is deleted."""
_ID_LENGTH = 8
_SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class IssuedSecret:
    """This describes a link, a session or a token, without the secret itself."""

    id: str
    kind: str
    issued: float
    expires: float


def issue(database: Database, account: Account, kind: str) -> str:
    """Create a link, a session or a token for the account, and return its secret."""
    # Hex has no hyphens. A mail program may break a link at one, and a command may read it as an option.
    secret = secrets.token_hex(20)
    with database.transaction():
        expires = time.time() + LIFETIME_DAYS[kind] * _SECONDS_PER_DAY
        database.execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", _hash_secret(secret), account.id, kind, expires)
        surplus = "SELECT hash FROM tokens WHERE account = ? AND kind = ? ORDER BY expires DESC LIMIT -1 OFFSET ?"
        database.execute(f"DELETE FROM tokens WHERE hash IN ({surplus})", account.id, kind, _MAX_SECRETS_PER_KIND)
    return secret


def new_link(competition: Competition, account: Account) -> str:
    return f"{competition.address}/sign-in/{issue(competition.database, account, LINK)}"


def account_for_secret(database: Database, secret: str, kind: str) -> Account | None:
    """Return the account that a secret belongs to, or None if the secret is unknown or has expired."""
    query = "SELECT accounts.* FROM tokens JOIN accounts ON id = account WHERE hash = ? AND kind = ? AND expires > ?"
    return next((Account(*row) for row in database.rows(query, _hash_secret(secret), kind, time.time())), None)


def exchange(database: Database, link: str, kind: str) -> tuple[Account, str] | None:
    """Exchange a sign-in link, which works only once, for a session or a token.

    Return the account and the new secret, or None if the link is not valid.
    """
    with database.transaction():
        if (account := account_for_secret(database, link, LINK)) is None:
            return None
        revoke(database, link)
        database.execute("UPDATE accounts SET signed_in = ? WHERE id = ?", time.time(), account.id)
        return account, issue(database, account, kind)


def list_secrets(database: Database, account: Account) -> list[IssuedSecret]:
    """Return an account's links, sessions and tokens that still work, newest first."""
    query = "SELECT hash, kind, expires FROM tokens WHERE account = ? AND expires > ?"
    issued = [
        IssuedSecret(digest[:_ID_LENGTH], kind, expires - LIFETIME_DAYS[kind] * _SECONDS_PER_DAY, expires)
        for digest, kind, expires in database.rows(query, account.id, time.time())
    ]
    return sorted(issued, key=lambda secret: -secret.issued)


def id_of(secret: str) -> str:
    """Return a short name for a secret, from which it cannot be guessed."""
    return _hash_secret(secret)[:_ID_LENGTH]


def revoke_by_id(database: Database, account: Account, secret_id: str) -> None:
    statement = f"DELETE FROM tokens WHERE account = ? AND substr(hash, 1, {_ID_LENGTH}) = ?"
    database.execute(statement, account.id, secret_id)


def revoke(database: Database, secret: str) -> None:
    database.execute("DELETE FROM tokens WHERE hash = ?", _hash_secret(secret))


def revoke_all(database: Database, account: Account) -> None:
    with database.transaction():
        database.execute("DELETE FROM tokens WHERE account = ?", account.id)
        database.execute("UPDATE accounts SET signed_in = NULL WHERE id = ?", account.id)


def _hash_secret(secret: str) -> str:
    """Return a fast hash of a secret. Secrets are too long to guess, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

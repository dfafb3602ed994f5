"""Sign-in links, browsers' sessions and scripts' tokens. Only their hashes are stored."""

import hashlib
import secrets
import time

from arena.server.accounts import Account
from arena.server.competition import Competition
from arena.server.database import Database

LINK, SESSION, TOKEN = "link", "session", "token"
DAYS = {LINK: 30, SESSION: 365, TOKEN: 365}

_MOST_OF_A_KIND = 50
"""For one account. Beyond that, the oldest goes."""


def issue(database: Database, account: Account, kind: str) -> str:
    secret = secrets.token_hex(20)  # A mail program may break a link at a hyphen, and a shell take it for an option.
    with database.transaction():
        expires = time.time() + DAYS[kind] * 86_400
        database.change("INSERT INTO tokens VALUES (?, ?, ?, ?)", _hashed(secret), account.id, kind, expires)
        surplus = "SELECT hash FROM tokens WHERE account = ? AND kind = ? ORDER BY expires DESC LIMIT -1 OFFSET ?"
        database.change(f"DELETE FROM tokens WHERE hash IN ({surplus})", account.id, kind, _MOST_OF_A_KIND)
    return secret


def new_link(competition: Competition, account: Account) -> str:
    return f"{competition.address}/sign-in/{issue(competition.database, account, LINK)}"


def holder_of(database: Database, secret: str, kind: str) -> Account | None:
    query = "SELECT accounts.* FROM tokens JOIN accounts ON id = account WHERE hash = ? AND kind = ? AND expires > ?"
    return next((Account(*row) for row in database.rows(query, _hashed(secret), kind, time.time())), None)


def exchange(database: Database, link: str, kind: str) -> tuple[Account, str] | None:
    """Use a link up, for a session or a token."""
    with database.transaction():
        if (account := holder_of(database, link, LINK)) is None:
            return None
        revoke(database, link)
        database.change("UPDATE accounts SET signed_in = ? WHERE id = ?", time.time(), account.id)
        return account, issue(database, account, kind)


def revoke(database: Database, secret: str) -> None:
    database.change("DELETE FROM tokens WHERE hash = ?", _hashed(secret))


def revoke_all(database: Database, account: Account) -> None:
    with database.transaction():
        database.change("DELETE FROM tokens WHERE account = ?", account.id)
        database.change("UPDATE accounts SET signed_in = NULL WHERE id = ?", account.id)


def _hashed(secret: str) -> str:
    """They are too long to guess, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

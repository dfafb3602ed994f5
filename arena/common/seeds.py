"""Derive every random choice of a league from its secret seed."""

import hmac
import secrets

MIN_UNGUESSABLE_SEED = 2**64


def new_secret() -> int:
    return secrets.randbits(128)


def new_short_seed() -> int:
    """Return a seed for an author's own games, which is short enough to type again."""
    return secrets.randbelow(10**9)


def redeal_secret(secret: int, redeals: int) -> int:
    """Return the secret for a game that has been dealt again `redeals` times. It replaces the league's secret."""
    return int.from_bytes(_derive(secret, f"redeal:{redeals}")) if redeals else secret


def game_seed(secret: int, game_id: int) -> bytes:
    """Return the seed of a game's deals."""
    return _derive(secret, f"game:{game_id}")


def bot_seed(secret: int, game_id: int, player: int) -> int:
    """Return the seed that is sent to a bot. It fits 32 signed bits, and no deal can be derived from it."""
    return int.from_bytes(_derive(secret, f"bot:{game_id}:{player}")[:4]) >> 1


def stand_in_seed(secret: int, game_id: int, player: int) -> bytes:
    """Return the seed of the random moves that are played for a bot that has forfeited."""
    return _derive(secret, f"stand-in:{game_id}:{player}")


def luck_seed(secret: int, table: int) -> int:
    """Return the seed of a luck model's samples. It is secret, so that no bot can exploit a particular sample."""
    return int.from_bytes(_derive(secret, f"luck:{table}")[:4])


def version_id(secret: int, number: int, fingerprint: str) -> str:
    """Return the id of a store's `number`th version. Two ids do not reveal whether their files are the same."""
    return "v" + _derive(secret, f"version:{number}:{fingerprint}")[:6].hex()


def _derive(secret: int, purpose: str) -> bytes:
    return hmac.digest(str(secret).encode(), purpose.encode(), "sha256")

"""Derive every random choice of a league from its secret seed."""

import hmac
import secrets
from collections.abc import Sequence
from typing import NamedTuple

MIN_UNGUESSABLE_SEED = 2**64


class GameSeeds(NamedTuple):
    """These values decide all of one game's random choices."""

    secret: int
    deal: int
    """This is the game's id. With paired deals, it is the id of the first game of its rotation."""
    rotation: int | None = None
    """This is the id of the first game of its rotation, if it is part of one. The rotation shares its opening."""


def table_seeds(secret: int, game_ids: Sequence[int], seats: int, paired_deals: bool = False) -> dict[int, GameSeeds]:
    """Return the seeds of a table's games, by game id."""
    by_game = {}
    for index, game_id in enumerate(game_ids):
        rotation = game_id - index % seats
        by_game[game_id] = GameSeeds(secret, rotation if paired_deals else game_id, rotation)
    return by_game


def new_secret() -> int:
    return secrets.randbits(128)


def new_short_seed() -> int:
    """Return a seed for an author's own games, which is short enough to type again."""
    return secrets.randbelow(10**9)


def after_redeals(game: GameSeeds, redeals: int) -> GameSeeds:
    """Return the seeds of a game that has been dealt again `redeals` times."""
    return game._replace(secret=int.from_bytes(_derive(game.secret, f"redeal:{redeals}"))) if redeals else game


def game_seed(secret: int, game_id: int) -> bytes:
    """Return the seed of a game's deals."""
    return _derive(secret, f"game:{game_id}")


def opening_seeds(game: GameSeeds) -> tuple[bytes, bytes]:
    """Return two seeds for a game's opening: one that its whole rotation has, and one of its own."""
    rotation = game.deal if game.rotation is None else game.rotation
    return _derive(game.secret, f"opening:{rotation}"), _derive(game.secret, f"secret-opening:{game.deal}")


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

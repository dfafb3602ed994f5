"""Rates a league's games in one fixed order."""

import hashlib
from dataclasses import dataclass
from math import sqrt

import numpy as np

from arena.ratings.outcomes import Outcomes
from arena.ratings.skill import PRIOR, rate

_METHOD = 1
"""Part of the cache key: raise it with any change to the numbers."""
_SNAPSHOTS = 40
_GOLDEN = 2654435761


@dataclass(frozen=True)
class Snapshot:
    games: int
    mu: list[float]
    sigma: list[float]
    """Both by bot."""


def rate_all(outcomes: Outcomes) -> list[Snapshot]:
    """The ratings as they settled. The last snapshot is the result."""
    blocks = outcomes.blocks
    skills = [PRIOR] * len(outcomes.names)

    def snapshot(games: int) -> Snapshot:
        return Snapshot(games, [round(mean, 4) for mean, _ in skills], [round(sqrt(var), 4) for _, var in skills])

    history = [snapshot(0)]
    if not blocks:
        return history
    ids = np.concatenate([block.ids for block in blocks])
    which = np.concatenate([np.full(len(block.ids), number) for number, block in enumerate(blocks)])
    rows = np.concatenate([np.arange(len(block.ids)) for block in blocks])
    # TrueSkill depends on order. Multiplying ids by the golden ratio spreads each table's games over the whole league.
    for part in np.array_split(np.argsort(ids * _GOLDEN % 2**32, kind="stable"), min(_SNAPSHOTS, len(ids))):
        for number, row in zip(which[part].tolist(), rows[part].tolist(), strict=True):
            bots = blocks[number].bots[row].tolist()
            for bot, skill in zip(
                bots, rate([skills[bot] for bot in bots], blocks[number].places[row].tolist()), strict=True
            ):
                skills[bot] = skill
        history.append(snapshot(history[-1].games + len(part)))
    return history


def cache_key(outcomes: Outcomes) -> str:
    """Ids are never used twice, so the same ids are the same games."""
    digest = hashlib.sha256(repr((_METHOD, list(outcomes.names))).encode())
    for block in outcomes.blocks:
        digest.update(block.ids.tobytes())
    return digest.hexdigest()

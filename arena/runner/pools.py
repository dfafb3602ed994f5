"""Chooses where a command's games are played."""

from contextlib import AbstractContextManager

from arena.errors import InputError
from arena.league.setup import Setup
from arena.progress import Listener, note
from arena.workers.local import LocalPool
from arena.workers.pool import Pool


def open_pool(
    workers: int | None, cluster: str | None, setup: Setup, listener: Listener
) -> AbstractContextManager[Pool]:
    if cluster is None:
        return LocalPool(workers)
    if workers is not None:
        raise InputError("On a cluster, Dask decides how many workers there are. Leave out --workers.")
    from arena.cluster.pool import ClusterPool

    return ClusterPool(cluster, setup, lambda message: listener(note(message)))

"""Choose where a command's games are played: on local workers or on a Dask cluster."""

from contextlib import AbstractContextManager

from arena.common.errors import HostError, InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.system import HAS_UNIX_SOCKETS
from arena.league.setup import Setup
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import Pool


def open_pool(
    workers: int | None, cluster: str | None, setup: Setup, listener: ProgressListener
) -> AbstractContextManager[Pool]:
    if cluster is None:
        return LocalPool(workers)
    if workers is not None:
        raise InputError("On a cluster, Dask decides how many workers there are. Leave out --workers.")
    if not HAS_UNIX_SOCKETS:
        raise HostError("A cluster's client needs Linux or macOS. Leave out --cluster, or run this under WSL2.")
    from arena.tournament.cluster.pool import ClusterPool

    return ClusterPool(cluster, setup, lambda message: listener(progress_note(message)))

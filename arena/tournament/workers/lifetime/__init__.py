"""How a worker starts and ends on each system. It ignores Ctrl-C, and neither it nor its bots outlive the pool."""

import sys

if sys.platform == "win32":
    from arena.tournament.workers.lifetime.windows import WorkerProcess, become_worker, leave
else:
    from arena.tournament.workers.lifetime.unix import WorkerProcess, become_worker, leave

__all__ = ["WorkerProcess", "become_worker", "leave"]

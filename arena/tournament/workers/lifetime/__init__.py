"""Start and stop a worker process on each operating system.

A worker ignores Ctrl-C, and neither it nor its bots outlive the pool.
"""

import sys

if sys.platform == "win32":
    from arena.tournament.workers.lifetime.windows import WorkerProcess, become_worker, exit_worker
else:
    from arena.tournament.workers.lifetime.unix import WorkerProcess, become_worker, exit_worker

__all__ = ["WorkerProcess", "become_worker", "exit_worker"]

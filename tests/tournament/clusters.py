"""Start a real Dask scheduler and real workers, on loopback."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support import wait_until

LOOPBACK_ONLY = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Cluster:
    def __init__(self, folder, processes, env, **scheduler_env):
        self.folder, self.processes, self.env = folder, processes, env
        scheme = "tls" if env else "tcp"
        flags = ["--port", 0, "--protocol", scheme, "--scheduler-file", folder / "scheduler.json"]
        self.scheduler, _ = self.spawn("scheduler", *LOOPBACK_ONLY, *flags, **scheduler_env)
        self.address = wait_until(self.read_address)

    def read_address(self):
        with suppress(OSError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_text())["address"]

    def spawn(self, *arguments, prefix=(), **env):
        command = [*prefix, sys.executable, "-m", "dask", *map(str, arguments)]
        log = self.processes.enter_context(
            (self.folder / f"dask-{len(list(self.folder.glob('dask-*.log')))}.log").open("w")
        )
        process = subprocess.Popen(command, cwd=self.folder, env=os.environ | self.env | env, stdout=log, stderr=log)
        self.processes.callback(process.wait)
        self.processes.callback(process.kill)
        return process, log.name

    def add_worker(self, name, **options):
        flags = [
            "--name",
            name,
            "--nthreads",
            1,
            "--no-nanny",
            *LOOPBACK_ONLY,
            "--local-directory",
            self.folder / "spill",
        ]
        process, log = self.spawn("worker", self.address, *flags, ARENA_CACHE=str(self.folder / name), **options)
        wait_until(lambda: "Registered to" in Path(log).read_text())
        return process

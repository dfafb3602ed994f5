"""A real Dask scheduler and real workers, on loopback. Each worker has a cache of its own, as another host would."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import arena
from tests.support import ROOT, cli, needs, start_cli, stored_games, wait_until, write, write_bot, write_league

LOOPBACK_ONLY = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


class Cluster:
    def __init__(self, folder, processes, env):
        self.folder, self.processes, self.env = folder, processes, env
        scheme = "tls" if env else "tcp"
        flags = ["--port", 0, "--protocol", scheme, "--scheduler-file", folder / "scheduler.json"]
        self.scheduler, _ = self.spawn("scheduler", *LOOPBACK_ONLY, *flags)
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


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as processes:
        yield Cluster(tmp_path, processes, {})


def export(folder):
    return cli("export", folder, "--events").stdout


def test_the_export_equals_the_local_one_though_a_worker_and_the_client_are_killed(cluster, tmp_path):
    write_bot(tmp_path / "flaky.py", "assert turn < 300; reply()")
    bots = ["flaky.py", ROOT / "bots/cautious", "builtin:random", "builtin:greedy"]
    path = write_league(tmp_path / "league.yaml", *bots, seats=[2, 3], games_per_bot=200, rules={"board": {"star": 15}})
    cli("run", path, "--out", tmp_path / "local")
    doomed, _ = cluster.add_worker("one"), cluster.add_worker("two")
    out = tmp_path / "remote"
    command = ["run", path, "--out", out, "--cluster", cluster.address]
    with start_cli(*command) as client:
        before = wait_until(lambda: stored_games(out))
        client.kill()
    with start_cli(*command) as client:
        wait_until(lambda: stored_games(out) > before + 64)
        doomed.kill()
        _, errors = client.communicate(timeout=200)
    assert client.returncode == 0, errors
    assert "Worker one" in errors
    assert "was lost" in errors
    assert export(out) == export(tmp_path / "local")
    assert len(list((tmp_path / "two/builds").glob("*.done"))) == 2


@needs("c")
def test_a_worker_that_lacks_something_is_named_and_gets_no_such_work(cluster, tmp_path):
    cli("new", tmp_path / "native", "--lang", "c")
    path = write_league(tmp_path / "league.yaml", "native", "builtin:random", "builtin:greedy", games_per_bot=100)
    command = ["run", path, "--out", tmp_path / "out", "--cluster", cluster.address]
    write(tmp_path / "site/sitecustomize.py", "import arena; arena.__version__ = '0.9'")
    cluster.add_worker("outdated", PYTHONPATH=str(tmp_path / "site"))
    cluster.add_worker("exposed", prefix=[sys.executable, str(ROOT / "tests/sandbox/hosts/without.py"), "landlock"])
    assert "No worker of the cluster can play" in cli(*command, status=1).stderr
    cluster.add_worker("bare", PATH=str(tmp_path / "nothing"))
    assert "native cannot be built" in cli(*command, status=1).stderr
    cluster.add_worker("complete")
    notes = {line.split()[1]: line for line in cli(*command).stderr.splitlines() if line.startswith("Worker ")}
    assert notes.keys() == {"outdated", "exposed", "bare"}
    assert "It has arena 0.9" in notes["outdated"]
    assert "no sandbox" in notes["exposed"]
    assert "no table with native" in notes["bare"]
    assert [row["faults"] for row in arena.load(tmp_path / "out").standings()] == [0, 0, 0]
    assert [path.parts[-3] for path in tmp_path.glob("*/sources/*")] == ["complete"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="making a certificate needs openssl, which is not installed")
def test_tls_settings_are_used(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=arena-test"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    env = {
        "DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(certificate),
        "DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True",
    }
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        env |= {
            f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT": str(certificate),
            f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY": str(key),
        }
    path = write_league(tmp_path / "league.yaml", "builtin:random", "builtin:greedy")
    with ExitStack() as processes:
        cluster = Cluster(tmp_path, processes, env)
        cluster.add_worker("one")
        command = ["run", path, "--out", tmp_path / "out", "--cluster", cluster.address]
        assert "TLS" in cli(*command, status=2).stderr
        cli(*command, env=env)
    assert stored_games(tmp_path / "out") == 2


def test_a_scheduler_that_is_lost_stops_the_run_cleanly(cluster, tmp_path):
    path = write_league(tmp_path / "league.yaml", "builtin:random", "builtin:greedy", games_per_bot=100_000)
    cluster.add_worker("one")
    with start_cli("run", path, "--out", tmp_path / "out", "--cluster", cluster.address) as client:
        wait_until(lambda: stored_games(tmp_path / "out"))
        cluster.scheduler.kill()
        _, errors = client.communicate(timeout=200)
    assert client.returncode == 1
    assert "Lost the Dask scheduler" in errors
    assert "Traceback" not in errors

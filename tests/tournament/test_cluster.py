"""Test runs on a real Dask scheduler and real workers, on loopback.

Each worker has its own cache, as it would on another host.
"""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import uuid
from contextlib import ExitStack
from unittest.mock import Mock

import pytest

import arena
from arena.common.errors import HostError, InputError
from arena.games.registry import find_game
from arena.league.bots.spec import Entry
from arena.league.loader import load_league
from arena.submissions.named_bots import find_named_bots
from arena.tournament.cluster.fleet import Fleet
from arena.tournament.cluster.pool import ClusterPool
from arena.tournament.cluster.remote import find_obstacle, installed_imports
from arena.tournament.workers.jobs import ProbeHost
from arena.tournament.workers.pool import MAX_ATTEMPTS, run_all
from tests.submissions.dependencies.indexes import FakePythonIndex
from tests.submissions.languages.programs import PYTHON_LOOP, write_files
from tests.support import (
    ROOT,
    SIMULATED_HOSTS,
    children_of,
    cli,
    league,
    needs,
    needs_sandbox,
    processes_with,
    start_cli,
    stored_games,
    wait_until,
    write,
    write_bot,
    write_league,
)
from tests.support.probe_bot import LOG_PROCESS_ID, REUSABLE, processes_of, write_probe
from tests.tournament.clusters import Cluster
from tests.tournament.jobs import FailingJob, ParticularHostError

pytestmark = pytest.mark.slow

WITHOUT_ARENA = "import sys; sys.modules['arena'] = None\n"
OTHER_PYTHON = """\
import os, sys, sysconfig
sysconfig.get_python_version = lambda: "3.99"
def crash_on_bytecode(event, arguments):
    if event == "pickle.find_class" and arguments[0].startswith(("cloudpickle", "marshal")):
        os._exit(1)
sys.addaudithook(crash_on_bytecode)
"""
SCRIPT_WITH_LOGGING = """\
import logging, sys, warnings
import arena
logging.basicConfig(level=logging.DEBUG, format="%(message)s")
logging.getLogger("charset_normalizer").setLevel(logging.INFO)  # It has a debug line for the league file.
warnings.simplefilter("always")
def set_up():
    loggers = map(logging.getLogger, ["", "distributed", "distributed.client", "tornado", "asyncio"])
    return [(log.level, log.propagate, log.handlers[:], log.filters[:]) for log in loggers], warnings.showwarning
before = set_up()
arena.run(sys.argv[1], sys.argv[2], cluster=sys.argv[3], progress=lambda _: logging.info("mine"))
assert set_up() == before
"""


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as processes:
        yield Cluster(tmp_path, processes, {})


def env_that_first_runs(code, folder):
    """Return environment variables that make Python run this code when it starts."""
    return {"PYTHONPATH": str(write(folder / "sitecustomize.py", code).parent)}


def export(folder):
    return cli("export", folder, "--events", "--luck").stdout


def test_the_export_equals_the_local_one_though_a_worker_and_the_client_are_killed(cluster, tmp_path):
    write_bot(tmp_path / "flaky.py", "assert turn < 300; reply()")
    bots = ["flaky.py", ROOT / "bots/cautious", "builtin:random", "builtin:greedy"]
    path = write_league(tmp_path / "league.yaml", *bots, seats=[2, 3], games_per_bot=130, luck="auto")
    cli("run", path, "--out", tmp_path / "local")
    worker_to_kill, _ = cluster.add_worker("one"), cluster.add_worker("two")
    out = tmp_path / "remote"
    command = ["run", path, "--out", out, "--cluster", cluster.address]
    with start_cli(*command) as client:
        before = wait_until(lambda: stored_games(out))
        [dask_client] = children_of(client.pid)
        client.kill()
    wait_until(lambda: dask_client not in processes_with("arena.tournament.cluster.client"))
    with start_cli(*command) as client:
        wait_until(lambda: stored_games(out) > before + 64)
        worker_to_kill.kill()
        _, errors = client.communicate(timeout=200)
    assert client.returncode == 0, errors
    assert "Worker one" in errors
    assert "was lost" in errors
    assert export(out) == export(tmp_path / "local")
    assert len(list((tmp_path / "two/builds").glob("*.done"))) == 2


def test_a_grade_waits_if_only_one_worker_saw_its_bot_forfeit(cluster, tmp_path):
    write_bot(tmp_path / "ann.py", "assert '/odd/' not in os.getcwd(); reply()")
    write_bot(tmp_path / "ben.py")
    keys = {"format": "gauntlet", "staff": ["builtin:random"], "sandbox": "off", "grading": {"base": 20}}
    path = write_league(tmp_path / "league.yaml", "ann.py", "ben.py", games_per_bot=400, **keys)
    cluster.add_worker("odd")
    cluster.add_worker("sound")
    cli("run", path, "--out", tmp_path / "out", "--cluster", cluster.address)
    book = arena.grade(tmp_path / "out")
    [question] = book.questions
    assert ([row["grade"] for row in book.rows], question["name"]) == ([None, 20], "ann")
    assert "only some workers saw that" in question["evidence"]


def test_a_worker_gets_no_table_with_a_bot_whose_package_only_another_worker_has(cluster, tmp_path):
    metadata = {"METADATA": "Name: rare-package\nVersion: 1\n", "top_level.txt": "rare\n"}
    for name, text in metadata.items():
        write(tmp_path / "site/rare_package-1.dist-info" / name, text)
    write(tmp_path / "site/rare.py", "")
    write_bot(tmp_path / "ann.py", "import rare; reply()")
    path = write_league(tmp_path / "league.yaml", "ann.py", "builtin:random", games_per_bot=200, sandbox="off")
    cluster.add_worker("bare")
    cluster.add_worker("complete", PYTHONPATH=str(tmp_path / "site"))
    printed = cli("run", path, "--out", tmp_path / "out", "--cluster", cluster.address).stderr
    assert "gets no table with ann. It lacks rare-package" in printed
    assert [row["faults"] for row in arena.load(tmp_path / "out").standings()] == [0, 0]


def test_the_earlier_workers_are_checked_again_when_a_worker_with_more_packages_joins():
    imports = {"bare": set()}
    scheduler = Mock(threads=lambda: dict.fromkeys(imports, 1), names=dict)
    scheduler.ask = lambda addresses, call: {
        address: imports[address] if call.__reduce__()[0] is installed_imports else "" for address in addresses
    }
    fleet = Fleet(scheduler, load_league(league("builtin:random")).setup, [].append)
    fleet._filter_same_python = fleet._filter_same_arena = lambda addresses: addresses
    fleet._send_source = lambda _, addresses: addresses
    bots = find_named_bots([Entry(str(ROOT / "bots/collector.py"))], fleet._setup)
    fleet.refresh()
    assert fleet.workers_able_to_play(bots) == ["bare"]
    imports["complete"] = {"rare-package"}
    fleet.refresh()
    assert fleet.workers_able_to_play(bots) == fleet.workers_able_to_play(bots) == ["complete"]


def test_a_worker_that_lacks_a_readable_folder_cannot_take_part(tmp_path):
    assert "`allow_read`" in find_obstacle(find_game("bouffon"), False, (str(tmp_path / "absent"),))


def test_reused_processes_end_with_their_run_however_that_ends(cluster, tmp_path):
    marker = uuid.uuid4().hex
    bots = [write_probe(tmp_path / f"{marker}.py", REUSABLE, on_end=LOG_PROCESS_ID), "builtin:random"]
    cluster.add_worker("one")
    short, long = (write_league(tmp_path / f"{games}.yaml", *bots, games_per_bot=games) for games in (96, 9_600))
    cli("run", short, "--out", tmp_path / "short", "--cluster", cluster.address)
    assert len(set(processes_of(tmp_path / "short", marker))) == 1
    wait_until(lambda: not processes_with(marker), 2)
    with start_cli("run", long, "--out", tmp_path / "long", "--cluster", cluster.address) as client:
        wait_until(lambda: stored_games(tmp_path / "long"))
        assert processes_with(marker)
        client.kill()
    wait_until(lambda: not processes_with(marker), 30)


@needs("c")
@needs_sandbox
def test_a_worker_that_lacks_something_is_named_and_gets_no_such_work(cluster, tmp_path):
    cli("new", tmp_path / "native", "--lang", "c")
    path = write_league(tmp_path / "league.yaml", "native", "builtin:random", "builtin:greedy", games_per_bot=100)
    command = ["run", path, "--out", tmp_path / "out", "--cluster", cluster.address]
    write(tmp_path / "site/sitecustomize.py", "import arena; arena.__version__ = '0.9'")
    cluster.add_worker("outdated", PYTHONPATH=str(tmp_path / "site"))
    cluster.add_worker("exposed", prefix=[sys.executable, str(SIMULATED_HOSTS / "without.py"), "landlock"])
    assert "No worker of the cluster can play" in cli(*command, status=1).stderr
    cluster.add_worker("bare", PATH=str(tmp_path / "nothing"))
    assert "native cannot be built" in cli(*command, status=1).stderr
    cluster.add_worker("complete")
    notes = {line.split()[1]: line for line in cli(*command).stderr.splitlines() if line.startswith("Worker ")}
    assert notes.keys() == {"outdated", "exposed", "bare"}
    assert "arena 0.9" in notes["outdated"]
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
    path = write_league(tmp_path / "league.yaml", "builtin:random", "builtin:greedy", games_per_bot=10_000)
    cluster.add_worker("one")
    with start_cli("run", path, "--out", tmp_path / "out", "--cluster", cluster.address) as client:
        wait_until(lambda: stored_games(tmp_path / "out"))
        cluster.scheduler.kill()
        _, errors = client.communicate(timeout=200)
    assert client.returncode == 1
    assert "Lost the Dask scheduler" in errors
    assert "Traceback" not in errors


def test_the_scheduler_needs_no_arena_and_nothing_crashes_another_python(tmp_path):
    path = write_league(tmp_path / "league.yaml", ROOT / "bots/cautious", "builtin:random")
    with ExitStack() as processes:
        cluster = Cluster(tmp_path, processes, {}, **env_that_first_runs(WITHOUT_ARENA + OTHER_PYTHON, tmp_path / "a"))
        newer = cluster.add_worker("newer", **env_that_first_runs(OTHER_PYTHON, tmp_path / "b"))
        cluster.add_worker("empty", **env_that_first_runs(WITHOUT_ARENA, tmp_path / "c"))
        cluster.add_worker("complete")
        errors = cli("run", path, "--out", tmp_path / "out", "--cluster", cluster.address).stderr
        assert (newer.poll(), cluster.scheduler.poll()) == (None, None)
    notes = {line.split()[1]: line for line in errors.splitlines() if line.startswith("Worker ")}
    assert notes.keys() == {"newer", "empty"}
    assert all("no work" in note for note in notes.values())
    assert "Python 3.99" in notes["newer"]
    assert sysconfig.get_python_version() in notes["newer"]
    assert "no arena" in notes["empty"]
    assert stored_games(tmp_path / "out") == 2
    assert not (tmp_path / "newer").exists()


def test_a_script_gets_no_output_from_dask_and_keeps_its_own_logging(cluster, tmp_path):
    path = write_league(tmp_path / "league.yaml", "builtin:random", "builtin:greedy")
    # Dask warns each client of a worker whose packages differ.
    old_tornado = "import distributed.versions as v; v.get_package_info = lambda _: {'tornado': '0'}"
    cluster.add_worker("one", **env_that_first_runs(old_tornado, tmp_path / "site"))

    def output(out, **env):
        command = [sys.executable, "-P", "-c", SCRIPT_WITH_LOGGING, path, tmp_path / out, cluster.address]
        result = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=200)
        assert result.returncode == 0, result.stderr
        return result.stdout + result.stderr

    assert set(output("quiet").splitlines()) == {"mine"}
    assert "VersionMismatchWarning" in output("debug", ARENA_DEBUG="1")


def test_each_failure_is_reported_as_what_it_is(cluster, tmp_path):
    def faulty_jobs():
        yield ProbeHost()
        raise KeyError("arena's own")

    cluster.add_worker("one", PYTHONPATH=str(ROOT))
    with ClusterPool(cluster.address, load_league(league("builtin:random", "builtin:greedy")).setup, print) as pool:
        with pytest.raises(KeyError, match="arena's own"):
            list(run_all(pool, faulty_jobs()))
        # Each of the cluster's attempts goes to a worker's own pool, which makes the same number of attempts.
        for error, attempts in ((HostError, MAX_ATTEMPTS**2), (InputError, 1), (ParticularHostError, 1)):
            attempts_file = tmp_path / error.__name__
            with pytest.raises(error, match="on purpose"):
                list(run_all(pool, [FailingJob(error, attempts_file)]))
            assert len(attempts_file.read_text()) == attempts
        [client] = set(children_of(os.getpid())) & set(processes_with("arena.tournament.cluster.client"))
        os.kill(client, signal.SIGKILL)
        with pytest.raises(HostError, match=r"Dask client.*died"):
            list(run_all(pool, [ProbeHost()]))


@needs_sandbox
def test_a_worker_gets_the_resolved_packages_and_the_admitted_recipe_from_the_client(cluster, tmp_path):
    cluster.add_worker("one", PIP_NO_INDEX="1")
    files = {"main.py": f"import cards\n{PYTHON_LOOP}play(cards.VERSION)", "requirements.txt": "cards"}
    broken_build = {"Makefile": "all:\n\tfalse", "fast.c": "int fast;"}
    write_files(tmp_path / "bot", files | broken_build)
    path = write_league(tmp_path / "league.yaml", "bot", "builtin:random", dependencies="fetch")
    with FakePythonIndex() as index:
        index.add("cards", "4.2", metadata=True)
        cli("run", path, "--out", tmp_path / "out", "--cluster", cluster.address, env=index.variables())
    assert len(index.downloads) == len(list((tmp_path / "one/environments").glob("*.done"))) == 1
    assert "| 4.2" in cli("logs", tmp_path / "out", "bot").stdout
    assert "did not work here" in arena.load(tmp_path / "out").versions()[0]["notes"][0]


def test_a_wheel_and_a_clone_of_the_same_code_may_work_together(tmp_path):
    def fingerprint():
        script = "from arena.tournament.cluster.remote import fingerprint; print(fingerprint())"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)

    package = shutil.copytree(ROOT / "arena", tmp_path / "arena", ignore=shutil.ignore_patterns("__pycache__"))
    clone_fingerprint = fingerprint()
    shutil.copytree(ROOT / "examples", package / "published/examples")
    assert fingerprint() == clone_fingerprint
    (package / "other.py").write_text("other = True")
    assert fingerprint() != clone_fingerprint

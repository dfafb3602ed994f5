"""Run a competition's server on a free local port, in the test's own process or as a real `arena serve`."""

import json
import os
import re
import signal
import subprocess
import threading
import traceback
from abc import ABC, abstractmethod
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from unittest.mock import patch

import psutil
import pytest
from waitress import wasyncore

from arena.classroom.similarity.play_comparison import PlayResult
from arena.results.store.reader import StoreReader
from arena.server.competition import CLOSING, OPEN
from arena.server.final import run_final
from arena.server.job_worker import do_waiting_jobs
from arena.server.ladder import play_ladder
from arena.server.publisher import publish_edition
from arena.server.startup import first_link, open_for_serving
from arena.server.supervisor import Supervisor
from arena.server.web.access import find_sender
from arena.server.web.app import create_app
from arena.server.web.http_server import ListenAddress, create_waitress_server, listening_socket
from arena.tournament.run import RunOptions
from tests.server.support import Person, poll
from tests.support import ARENA, HAS_SANDBOX, NO_SANDBOX, OWN_TRACEBACK, bot_source, cli, wait_until


class Server(ABC):
    """A server runs for the length of a `with` block, and keeps its port when it is stopped and started again."""

    def __init__(self, league, out=None):
        self.league, self.folder, self.port = league, out or league.parent / "out", 0

    def __enter__(self):
        if not HAS_SANDBOX:
            pytest.skip(NO_SANDBOX)
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        self.assert_no_failure_in_log()

    def assert_no_failure_in_log(self):
        assert "arena itself failed" not in self.log_text()
        assert not OWN_TRACEBACK.search(self.log_text()), self.log_text()

    @abstractmethod
    def start(self): ...

    @abstractmethod
    def stop(self): ...

    @abstractmethod
    def log_text(self):
        """Return the server's log."""

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def first_link(self):
        return wait_until(lambda: re.findall(r"\S+/sign-in/\w+(?=\n)", self.log_text()))[-1]

    def accounts(self, *arguments):
        return json.loads(cli("accounts", self.folder, *arguments, "--format", "json").stdout)

    def visitor(self):
        return Person(self)

    def person(self, name, *options):
        """Make an account, and sign in to it as a browser does."""
        account = self.accounts("add", name, *options)
        return Person(self, account["token"]).sign_in(account["link"])

    def teacher(self):
        return Person(self).sign_in(self.first_link())

    def standings(self):
        return self.visitor().get("/api/standings").json()

    def wait_for_rank(self, version):
        def row():
            return next(
                (row for row in self.standings() if row["version"] == version and row["score"] is not None), None
            )

        return poll(row, f"a rank for {version}")

    def wait_for_rest(self, *versions):
        """Return the standings, once these versions are in them and the ladder wants no more games."""

        def settled():
            rows = self.standings()
            playing = [row for row in rows if not row["excluded"]]
            has_all_versions = {row["version"] for row in playing if row["games"]}.issuperset(versions)
            return has_all_versions and all(row["settled"] for row in playing[:-1]) and rows

        return poll(settled, "the ladder to rest")


class InProcessServer(Server):
    """This server has no background processes. Before it answers a GET request, it does all the waiting work."""

    def __init__(self, league, out=None, public_url=None):
        super().__init__(league, out)
        self._public_url = public_url
        self._log = []
        self._paused_roles = ()
        self._working = threading.Lock()
        self._cleanup = ExitStack()

    def start(self, fresh=False):
        listen_address = ListenAddress("127.0.0.1", self.port, self._public_url)
        options = RunOptions(workers=1, fresh=fresh)
        socket = self._cleanup.enter_context(listening_socket(listen_address))
        self.port = socket.getsockname()[1]
        self.competition = self._cleanup.enter_context(
            open_for_serving(self.league, self.folder, options, self._log_note)
        )
        self._cleanup.callback(self.competition.database.close)
        self.competition.database.set_fact("address", listen_address.public_url(self.port))
        self._log.append(first_link(self.competition) or "")
        self._played = self._published = None
        supervisor = Supervisor(self.competition, options, self._log_note)
        self._cleanup.callback(supervisor.practice.stop)
        self.app = create_app(self.competition, supervisor, self._log_note)
        waitress = create_waitress_server(
            socket,
            self._handle_request,
            listen_address,
            lambda: self.competition.league.server.upload_size,
            partial(find_sender, self.app),
        )
        thread = threading.Thread(target=waitress.run, daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(waitress.trigger.pull_trigger, lambda: wasyncore.close_all(waitress._map))
        self._cleanup.callback(waitress.task_dispatcher.shutdown, timeout=60)

    def stop(self):
        self._cleanup.close()

    def log_text(self):
        return "".join(f"{line}\n" for line in self._log)

    @contextmanager
    def paused(self, *roles):
        """Skip these kinds of background work inside the `with` block: "ladder" or "job worker"."""
        self._paused_roles = roles
        try:
            yield
        finally:
            self._paused_roles = ()

    def bench(self, person, flags, reason):
        """Send a bot that passes its check, and then always crashes. The league must let bots read `flags`."""
        flag = flags / os.urandom(8).hex()
        with self.paused("ladder"):
            version = person.submit(bot_source(f"assert not os.path.exists({str(flag)!r}), {reason!r}; reply()"))
            flag.touch()
        poll(lambda: person.version(version)["status"] == "rejected", "the benching")
        return version

    def catch_up(self):
        """Do the waiting work of the job workers, the final, the ladder and the publisher."""
        competition, options = self.competition, RunOptions(workers=1)
        with self._working:
            if "job worker" not in self._paused_roles:
                do_waiting_jobs(
                    competition, 2, competition.league.setup.with_private_file(competition.folder), self._log_note
                )
                if competition.stage == CLOSING:
                    with looking_for_copies_in_code_only():
                        run_final(competition, options, self._log_note)
            store = StoreReader(competition.folder)
            if (
                competition.stage == OPEN
                and "ladder" not in self._paused_roles
                and store.change_token() != self._played
            ):
                play_ladder(competition, options, self._log_note)
                self._played = store.change_token()
            if (state := (store.change_token(), competition.config)) != self._published:
                publish_edition(competition, store.snapshot())
                self._published = state

    def _handle_request(self, environment, start_response):
        try:
            if environment["REQUEST_METHOD"] == "GET":
                self.catch_up()
        except Exception:
            self._log.append(traceback.format_exc())  # Waitress would hide it.
            raise
        return self.app(environment, start_response)

    def _log_note(self, progress):
        if progress.stage == "note":
            self._log.append(progress.message)


@contextmanager
def looking_for_copies_in_code_only():
    """Skip the comparison of the bots' play, which would take most of a final's time and has its own tests."""
    with (
        patch("arena.classroom.similarity.api.compare_play", return_value=PlayResult()),
        patch("arena.classroom.similarity.ngrams.cpu_limit", nullcontext),  # It needs the main thread.
    ):
        yield


class ServerProcess(Server):
    """This server is a real `arena serve`, with its background processes."""

    def __init__(self, league, *options, out=None, prefix=(), env=None):
        super().__init__(league, out)
        self.options, self.prefix, self.env = options, prefix, env
        self.log, self.process = league.with_name("server.log"), None

    def start(self):
        command = [*self.prefix, *ARENA, "serve", self.league, "--out", self.folder, "--port", self.port]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*map(str, [*command, *self.options])], stdout=log, stderr=log, env=self.env, process_group=0
            )
        wait_until(lambda: "link" in self.log_text() or self.process.poll() is not None, what="the server")
        assert self.process.poll() is None, self.log_text()
        self.port = int(wait_until(lambda: re.search(r"http://127\.0\.0\.1:(\d+)\n", self.log_text()))[1])

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            assert self.process.wait(60) == 0, self.log_text()
        self.assert_no_failure_in_log()  # The next start replaces this log.

    def kill(self):
        self.process.kill()
        self.process.wait()

    def log_text(self):
        return self.log.read_text()

    def practice_workers(self):
        return [child for child, _ in self._children_that_run("server.practice_worker")]

    def background_processes(self):
        """Return its background processes, by role."""
        return {command[-2]: child for child, command in self._children_that_run("server.background_process")}

    def _children_that_run(self, module):
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if module in " ".join(command := child.cmdline()):
                    yield child, command

"""A real `arena serve` on a free port of this machine, and people who use it over HTTP."""

import html
import json
import os
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
import requests

from tests.support import (
    ARENA,
    HAS_SANDBOX,
    NO_SANDBOX,
    OWN_TRACEBACK,
    SHORT,
    bot_source,
    children_of,
    cli,
    wait_until,
    write,
)

ROSTER = """id,name,team,email
770001,Ann Lee,Red,ann@example.org
770002,Ben Roe,Red,ben@example.org
770003,Cy Poe,,cy@example.org
770004,Di Moe,,di@example.org
"""
WORKS = bot_source()
CRASHES = bot_source("raise ValueError('its own secret reason')")


def class_league(folder, roster=ROSTER, **keys):
    """A small graded class, with short games and a ladder that soon rests. A key that is None is left out."""
    write(folder / "roster.csv", roster)
    league = {
        "name": "Test class",
        "format": "gauntlet",
        "staff": ["builtin:random", "builtin:greedy"],
        "bots": ["submissions/*"],
        "roster": "roster.csv",
        "rules": SHORT,
        "seats": 2,
        "games_per_bot": 8,
        "luck": "off",
        "grading": {"base": 10},
        "serve": {"games_per_bot": 8},
    } | keys
    return write(folder / "league.yaml", json.dumps({key: value for key, value in league.items() if value is not None}))


def processes(file):
    for pid in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError):
            yield int(pid), Path("/proc", pid, file).read_text(errors="replace")


def poll(condition, seconds, what):
    """For one that asks the server, which would otherwise spend its time on answering."""
    return wait_until(lambda: condition() or time.sleep(0.1), seconds, what)


class Server:
    """It keeps its port over a restart."""

    def __init__(self, league, out, *options, prefix=(), env=None):
        self.league, self.folder, self.options, self.prefix, self.env = league, out, options, prefix, env
        self.log, self.port, self.process = league.with_name("server.log"), 0, None

    def start(self, *options):
        if not HAS_SANDBOX:
            pytest.skip(NO_SANDBOX)
        command = [*self.prefix, *ARENA, "serve", self.league, "--out", self.folder, "--port", self.port]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*map(str, [*command, *self.options, *options])], stdout=log, stderr=log, env=self.env, process_group=0
            )
        wait_until(lambda: "link" in self.said() or self.process.poll() is not None, what="the server")
        assert self.process.poll() is None, self.said()
        self.port = int(wait_until(lambda: re.search(r"http://127\.0\.0\.1:(\d+)\n", self.said()))[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def stop(self):
        if self.process is None:
            return
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            assert self.process.wait(60) == 0, self.said()
        assert "arena itself failed" not in self.said()
        assert not OWN_TRACEBACK.search(self.said()), self.said()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def said(self):
        return self.log.read_text()

    def first_link(self):
        return wait_until(lambda: re.search(r"\S+/sign-in/\w+(?=\n)", self.said()))[0]

    def accounts(self, *arguments):
        return json.loads(cli("accounts", self.folder, *arguments, "--format", "json").stdout)

    def visitor(self):
        return Person(self)

    def person(self, name, *options):
        """A new account, signed in as a browser is."""
        made = self.accounts("add", name, *options)
        return Person(self, made["token"]).sign_in(made["link"])

    def teacher(self):
        return Person(self).sign_in(self.first_link())

    def standings(self):
        return self.visitor().get("/api/standings").json()

    def wait_for_rank(self, version):
        def row():
            return next(
                (row for row in self.standings() if row["version"] == version and row["score"] is not None), None
            )

        return poll(row, 120, f"a rank for {version}")

    def wait_for_rest(self, *versions):
        """The standings, once these are in them and the ladder wants no more games."""

        def settled():
            rows = self.standings()
            playing = [row for row in rows if not row["excluded"]]
            is_whole = {row["version"] for row in playing if row["games"]}.issuperset(versions)
            return is_whole and all(row["settled"] for row in playing[:-1]) and rows

        return poll(settled, 120, "the ladder to rest")

    def background(self):
        """The ids of its background processes, by role."""
        children = children_of(self.process.pid)
        commands = {pid: command.split("\0") for pid, command in processes("cmdline") if pid in children}
        return {words[-3]: pid for pid, words in commands.items() if any("serving.roles" in word for word in words)}

    @contextmanager
    def paused(self, *roles):
        """Holding the locks meanwhile ensures that none is stopped while it has one."""
        pids = wait_until(lambda: (found := self.background()).keys() >= set(roles) and [*map(found.get, roles)])
        with (
            closing(sqlite3.connect(self.folder / "server/server.sqlite", timeout=60)) as own,
            closing(sqlite3.connect(self.folder / "results.sqlite", timeout=60)) as results,
        ):
            own.execute("BEGIN IMMEDIATE")
            results.execute("BEGIN IMMEDIATE")
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in set(pids) & {pid for pid, _ in processes("comm")}:
                os.kill(pid, signal.SIGCONT)

    def bench(self, person, flags, reason):
        """Sends a bot that passes its check, and then always crashes. The league must let bots read `flags`."""
        flag = flags / os.urandom(8).hex()
        with self.paused("ladder"):
            version = person.submit(bot_source(f"assert not os.path.exists({str(flag)!r}), {reason!r}; reply()"))
            flag.touch()
        poll(lambda: person.version(version)["status"] == "rejected", 120, "the benching")
        return version


@contextmanager
def running(league, *options, out=None, **more):
    server = Server(league, out or league.parent / "out", *options, **more)
    try:
        yield server.start()
    finally:
        server.stop()


class Person:
    """`get` and `post` go as a browser's, with cookies, and `api` with the token. Each asserts the status."""

    def __init__(self, server, token=None):
        self.server, self.token, self.session = server, token, requests.Session()
        self.session.trust_env = False

    def request(self, method, path, status=None, **options):
        response = self.session.request(method, self.server.url + path, timeout=60, **options)
        assert status in (None, response.status_code), (path, response.status_code, text_of(response))
        return response

    def get(self, path, status=200, **options):
        return self.request("GET", path, status, **options)

    def text(self, path, status=200):
        return text_of(self.get(path, status))

    def post(self, path, status=200, files=None, **fields):
        return self.request("POST", path, status, data={"csrf_token": self.form_token, **fields}, files=files)

    def api(self, method, path, status=200, **options):
        return self.request(method, f"/api{path}", status, headers={"Authorization": f"Bearer {self.token}"}, **options)

    def sign_in(self, link):
        path = "/sign-in/" + link.rpartition("/")[2]
        self.form_token = re.search(r'name="csrf_token" value="([^"]+)"', self.get(path).text)[1]
        self.post(path)
        return self

    def enrol(self, name):
        """As staff: a new account, signed in and with a token. It is quicker than `Server.person`."""
        return Person(self.server).sign_in(link_in(self.post("/staff/accounts", name=name))).with_token()

    def with_token(self):
        self.token = re.search(r'id="secret"[^>]*>(\w+)<', self.post("/me/token").text)[1]
        return self

    def send(self, source=WORKS, name="bot.py", status=201):
        """The answer to the upload."""
        return self.api("POST", "/versions", status, files={"file": (name, source)}).json()

    def version(self, version):
        return self.api("GET", f"/versions/{version}").json()

    def verdict(self, version):
        return poll(lambda: (row := self.version(version))["status"] != "checking" and row, 120, "a verdict")

    def submit(self, source=WORKS, name="bot.py", status="playing"):
        """Its version, once it is checked."""
        verdict = self.verdict(self.send(source, name)["version"])
        assert verdict["status"] == status, verdict
        return verdict["version"]

    def wait_for(self, path, words):
        return poll(lambda: words in (text := self.text(path)) and text, 180, f"'{words}' on {path}")

    def close(self):
        """As staff: returns the final's page once it has its results."""
        self.post("/staff/close")
        return self.wait_for("/staff/final", "The reveal")


def text_of(response):
    return " ".join(html.unescape(re.sub(r"</?(bdi|wbr|strong|a)\b[^>]*>", "", response.text)).split())


def link_in(response):
    return re.search(r"http://[\w.:]+/sign-in/\w+", response.text)[0]

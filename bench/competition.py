"""Measure a live competition that uses the league of `arena init --classroom`. Its ladder plays the whole time.

One class goes through three stages: a new bot joins 40 others, 200 students upload at the deadline, and 200 students
ask for pages at the end of a term.
"""

import io
import json
import re
import subprocess
import sys
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import quantiles
from typing import Any

from urllib3 import encode_multipart_formdata

from arena.results.store.database import PLAYED, SET_ASIDE
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.server import tokens
from arena.server.accounts import list_accounts
from arena.server.class_changes import save_roster_change
from arena.server.competition import Competition
from arena.server.deadlines import set_deadline
from arena.server.editions import visible_edition
from arena.server.enrolment import plan_roster
from arena.server.jobs import waiting_jobs
from arena.server.uploads import select_uploads
from arena.submissions.languages.kits import kit_tree
from bench.measuring import ARENA, format_samples, print_figure
from bench.term import fill_with_a_term

STUDENTS = 200
FIRST_STUDENTS = 40
SECONDS_OF_POLLING = 90
SECONDS_BETWEEN_UPLOADS = 20
SECONDS_BETWEEN_PAGES = 3
"""This is a heavy load: a real open page asks only every 10 or 15 seconds."""
PAGE_WEIGHTS = {"/me": 36, "/": 20, "status": 15, "standings": 6, "bot": 10, "replay": 5, "games": 4, "logs": 4}
"""Each kind of page is requested with this relative frequency."""
STAFF_PAGES = ("/staff", "/staff/accounts", "/staff/final", "/projector")
"""A teacher asks for these in turn, one every second."""
HANGING_BUILDS = {"sleep": "sleep 600", "spin": "while :; do :; done"}


@dataclass(frozen=True)
class Student:
    port: int
    token: str

    def request(self, path: str, body: bytes | None = None, content_type: str = "") -> tuple[int, bytes]:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

    def json(self, path: str) -> Any:
        return json.loads(self.request(path)[1])

    def upload(self, build: str | None = None) -> str | None:
        """Upload the Python kit, and return the id of the new version. A comment makes each upload different."""
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            for name, data in kit_tree("python").items():
                comment = f"# {time.time_ns()}\n" if name == "strategy.py" else ""
                archive.writestr(name, data + comment.encode())
            if build:
                archive.writestr("bot.yaml", json.dumps({"build": build, "run": "python3 main.py"}))
        status, answer = self.request(
            "/api/versions", *encode_multipart_formdata({"file": ("bot.zip", packed.getvalue())})
        )
        return json.loads(answer)["version"] if status == 201 else None


def competition(folder: Path, repeats: int) -> None:
    served = create_class(folder)
    with serving(folder) as port:
        secrets = enrol(served)
        students = [Student(port, secret) for secret in secrets]
        _measure_new_bot(served, students, repeats)
        _measure_deadline_uploads(served, students)
    tables_with_replay = fill_with_a_term(served)
    _measure_term(folder, secrets, tables_with_replay, repeats)


def hanging_builds(folder: Path, repeats: int) -> None:
    """Let four teams each send two bots whose build hangs. A kit follows at once, and others while they still hang."""
    for kind, build in HANGING_BUILDS.items():
        served = create_class(folder / kind)
        with serving(folder / kind) as port:
            students = [Student(port, secret) for secret in enrol(served)]
            _seconds_to_verdict_and_rank(students[-1])
            hanging = [student.upload(build) for student in students[:4] for _ in range(2)]
            verdicts = []
            for student in students[4 : 4 + 2 * repeats]:
                verdicts.append(upload_and_wait(student)[1])
                time.sleep(2)
            if any(
                upload.state != "checking" for upload in select_uploads(served.database) if upload.version in hanging
            ):
                sys.exit("The builds did not hang for the whole measurement.")
        print_figure(f"a kit's verdict while four teams' builds {kind}, s", format_samples(verdicts, 1))


def create_class(folder: Path) -> Competition:
    subprocess.run([ARENA, "init", folder, "--classroom"], check=True, capture_output=True)
    rows = [f"{770000 + number},Student {number:03}" for number in range(STUDENTS)]
    (folder / "roster.csv").write_text("\n".join(["id,name", *rows]))
    with (folder / "league.yaml").open("a") as league:
        league.write("serve: {games_per_bot: 5000}\n")  # So that the ladder never rests.
    return Competition(folder / "out")


def enrol(served: Competition) -> list[str]:
    """Make the students' accounts, and return their tokens."""
    with served.database.transaction():
        change = plan_roster(served)
        save_roster_change(served, change, "Teacher")
    return [tokens.issue(served.database, account, tokens.TOKEN) for account in change.added]


def _measure_term(folder: Path, secrets: list[str], tables_with_replay: list[int], repeats: int) -> None:
    served = Competition(folder / "out")
    _print_size_of_term(served)
    started = time.monotonic()
    with serving(folder) as port:
        students = [Student(port, secret) for secret in secrets]
        students[0].request("/")
        print_figure("  from the server's start to its first page, s", f"{time.monotonic() - started:.1f}")
        games_at_start = visible_edition(served).games
        wait_for(lambda: visible_edition(served).games > games_at_start)
        print_figure("  from its start until new games are published, s", f"{time.monotonic() - started:.0f}")
        _measure_polling(served, students, tables_with_replay)
        verdicts, ranks = zip(*map(_seconds_to_verdict_and_rank, students[-repeats:]), strict=True)
        print_figure("then a kit bot among 200: upload to verdict, s", format_samples(verdicts, 1))
        print_figure("then a kit bot among 200: upload to a first rank, s", format_samples(ranks))


def _print_size_of_term(served: Competition) -> None:
    store = StoreReader(served.folder).snapshot()
    counted = sum(table.games for table in store.tables(PLAYED))
    stored = counted + sum(table.games for table in store.tables(SET_ASIDE))
    print_figure(
        "a term: stored games, those that count, versions", f"{stored:,}, {counted:,}, {len(store.versions()):,}"
    )
    print_figure("  the store, GB", f"{store_path(served.folder).stat().st_size / 1e9:.1f}")


@contextmanager
def serving(folder: Path) -> Iterator[int]:
    command = [ARENA, "serve", "league.yaml", "--out", "out", "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.findall(r":(\d+)$", server.stdout.readline())[0])
        finally:
            server.terminate()


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 900
    while not condition():
        if time.monotonic() > deadline:
            sys.exit("The server did not get there in 15 minutes.")
        time.sleep(0.2)


def upload_and_wait(student: Student) -> tuple[str | None, float]:
    """Return the new version, and the seconds until its verdict."""
    started = time.monotonic()
    version = student.upload()
    wait_for(lambda: student.json(f"/api/versions/{version}")["status"] == "playing")
    return version, time.monotonic() - started


def _seconds_to_verdict_and_rank(student: Student) -> tuple[float, float]:
    started = time.monotonic()
    version, verdict = upload_and_wait(student)
    wait_for(lambda: any(row["version"] == version and row["score"] for row in student.json("/api/standings")))
    return verdict, time.monotonic() - started


def _measure_new_bot(served: Competition, students: list[Student], repeats: int) -> None:
    for student in students[:FIRST_STUDENTS]:
        student.upload()
    wait_for(lambda: not waiting_jobs(served.database) and visible_edition(served).games > 2000)
    verdicts, ranks = zip(*map(_seconds_to_verdict_and_rank, students[:repeats]), strict=True)
    print_figure("a kit bot among 40: upload to verdict, s", format_samples(verdicts, 1))
    print_figure("a kit bot among 40: upload to a first rank, s", format_samples(ranks, 1))
    store = StoreReader(served.folder).snapshot()
    games = sum(table.games for state in (PLAYED, SET_ASIDE) for table in store.tables(state))
    print_figure("the ladder's store, bytes a game", f"{store_path(served.folder).stat().st_size / games:,.0f}")


def _measure_deadline_uploads(served: Competition, students: list[Student]) -> None:
    """Let half of the students upload evenly through the last minute, and the others in its last three seconds."""
    half = len(students) // 2
    due = int(time.time()) + 62
    if due % 60 == 0:
        due += 1  # A deadline on the full minute would last to the end of that minute.
    set_deadline(served, f"{datetime.fromtimestamp(due, UTC):%Y-%m-%d %H:%M:%S}", "UTC")
    moments = [due - seconds * (1 - number / half) for seconds in (60, 3) for number in range(half)]

    def send(student: Student, moment: float) -> tuple[str | None, float, float]:
        time.sleep(max(0, moment - time.time()))
        sent = time.time()
        return student.upload(), sent, time.time() - sent

    with ThreadPoolExecutor(len(students)) as threads:
        answers = list(threads.map(send, students, moments))
    arrivals = {upload.version: upload.arrived for upload in select_uploads(served.database)}
    delays = [arrivals[version] - sent for version, sent, _ in answers if version in arrivals]
    print_figure("200 uploads in the last minute: kept", f"{len(delays)}")
    print_figure("  from sending to the time recorded, ms", format_samples([1000 * delay for delay in delays]))
    print_figure("  from sending to the answer, ms", format_samples([1000 * answer[2] for answer in answers]))
    wait_for(lambda: not waiting_jobs(served.database))
    states = Counter(upload.state for upload in select_uploads(served.database))
    print_figure("  all checked, s after the deadline", f"{time.time() - due:.0f}, with {states['rejected']} rejected")
    set_deadline(served, "", "")


def _measure_polling(served: Competition, students: list[Student], tables_with_replay: list[int]) -> None:
    before, edition = StoreReader(served.folder).snapshot(), visible_edition(served)
    bot_pages = list(edition.bot_pages.values())
    seconds = defaultdict(list)
    errors = []
    until = time.monotonic() + SECONDS_OF_POLLING

    def poll(number: int) -> None:
        student, rng = students[number], Random(number)
        time.sleep(rng.uniform(0, SECONDS_BETWEEN_PAGES))
        [version] = [row["version"] for row in student.json("/api/versions") if row["status"] == "playing"]
        version_page = f"/versions/{version}"
        while (started := time.monotonic()) < until:
            [kind] = rng.choices(list(PAGE_WEIGHTS), list(PAGE_WEIGHTS.values()))
            paths = {"status": "/api/status", "standings": "/api/standings", "games": f"{version_page}/games"}
            paths |= {"logs": f"{version_page}/logs", "bot": f"/{rng.choice(bot_pages)}"}
            paths["replay"] = f"/games/{rng.choice(tables_with_replay)}.html"
            try:
                status = student.request(paths.get(kind, kind))[0]
            except OSError as error:
                status = str(error)
            seconds[kind].append(time.monotonic() - started)
            if status != 200:
                errors.append(status)
            time.sleep(max(0, started + rng.uniform(0.5, 1.5) * SECONDS_BETWEEN_PAGES - time.monotonic()))

    def poll_as_teacher() -> None:
        [account] = [account for account in list_accounts(served.database) if account.is_staff]
        teacher = Student(students[0].port, tokens.issue(served.database, account, tokens.TOKEN))
        for path in cycle(STAFF_PAGES):
            if (started := time.monotonic()) > until:
                return
            if (status := teacher.request(path)[0]) != 200:
                errors.append(status)
            seconds[path].append(time.monotonic() - started)
            time.sleep(1)

    with ThreadPoolExecutor(len(students) + 1) as threads:
        teachers_polls = threads.submit(poll_as_teacher)
        polls = threads.map(poll, range(len(students)))
        # Each new version makes the server read the ladder's versions again.
        uploaders = students[len(students) // 2 :][: SECONDS_OF_POLLING // SECONDS_BETWEEN_UPLOADS]
        verdicts = []
        for student in uploaders:
            time.sleep(SECONDS_BETWEEN_UPLOADS / 2)
            verdicts.append(upload_and_wait(student)[1])
            time.sleep(max(0, SECONDS_BETWEEN_UPLOADS / 2 - verdicts[-1]))
        list(polls)
        teachers_polls.result()
    all_durations = [duration for durations in seconds.values() for duration in durations]
    print_figure(
        f"200 students polling: {len(all_durations):,} pages, errors", f"{len(errors)} {sorted({*map(str, errors)})}"
    )
    for kind, durations in (("all", all_durations), *sorted(seconds.items())):
        median_ms, p95_ms = (1000 * quantiles(durations, n=20)[index] for index in (9, 18))
        print_figure(f"  {kind}: half and 95% within, ms", f"{median_ms:,.0f}, {p95_ms:,.0f}")
    print_figure("  meanwhile: upload to verdict, s", format_samples(verdicts, 1))
    after = StoreReader(served.folder).snapshot()
    new = list(after.games({*after.counted_tables()} - {*before.counted_tables()}))
    timeouts = sum(fault.kind == "timeout" for game in new for fault in game.faults)
    print_figure("  meanwhile: games, timeouts", f"{len(new):,}, {timeouts}")
    print_figure("  meanwhile: new editions of the public pages", f"{visible_edition(served).number - edition.number}")

"""Test that nobody waits behind a classmate's build, and that a failure of the host only delays an upload."""

import pytest

from arena.server import jobs
from arena.server.check_turns import (
    MAX_CHECKS_PER_TEAM,
    SECONDS_BEFORE_GIVING_WAY,
    Check,
    Slots,
    check_to_interrupt,
    check_to_start,
)
from arena.submissions.languages.toolchains import MissingToolchainError
from tests.server.servers import InProcessServer, ServerProcess
from tests.server.support import WORKS, class_league, grades_from, poll
from tests.submissions.dependencies.indexes import FakePythonIndex
from tests.support import cli, write, zipped

PLACES = Slots(2, 6)
HANGS = 120


def simulate(uploads, places=PLACES):
    """Run the queue in steps of half a second, and return how long each upload waited for its verdict.

    Each upload is its time of arrival, its team, and the seconds that its check takes.
    """
    started, tried, last_turns, waits = {}, set(), {}, {}

    def queue():
        return [
            Check(job, team, started.get(job), job not in tried, last_turns.get(team, 0))
            for job, (arrival, team, _) in enumerate(uploads)
            if arrival <= now and job not in waits
        ]

    for step in range(10_000):
        now = step / 2
        for job in [job for job, start in started.items() if now - start >= uploads[job][2]]:
            del started[job]
            waits[job] = now - uploads[job][0]
        if check := check_to_interrupt(queue(), places, now):
            assert now - started.pop(check.job) > SECONDS_BEFORE_GIVING_WAY
        while check := check_to_start(queue(), places, now):
            started[check.job], last_turns[check.team] = now, now + 1
            tried.add(check.job)
        teams = [uploads[job][1] for job in started]
        assert len(teams) <= places.in_all and all(teams.count(team) <= MAX_CHECKS_PER_TEAM for team in teams)
        if len(waits) == len(uploads):
            return [waits[job] for job in range(len(uploads))]
    raise AssertionError("Some checks never finished.")


@pytest.mark.parametrize("arrival", [0, 4, 7, 11, 30, 125])
@pytest.mark.parametrize("each", [1, 2, 5])
def test_a_kit_does_not_wait_for_four_teams_whose_builds_hang(arrival, each):
    hanging = [(0, team, HANGS) for team in range(4) for _ in range(each)]
    assert simulate([*hanging, (arrival, 9, 2)])[-1] <= 10


def test_a_slow_build_finishes_beside_hanging_ones():
    hanging = [(0, team, HANGS) for team in range(8)]
    assert simulate([*hanging, (30, 9, 40)])[-1] <= 41


@pytest.mark.parametrize("older", [1, 2, 6])
def test_a_teams_newer_upload_does_not_wait_for_its_older_ones(older):
    assert simulate([(0, 1, HANGS)] * older + [(1, 1, 2)])[-1] <= 12


def test_teams_take_turns():
    waits = simulate([(0, 1, 1)] * 20 + [(0, 2, 1), (0, 3, 1)])
    assert max(waits[-2:]) <= 2 < max(waits)


def hanging_bot(number):
    return zipped({"main.py": WORKS + f"# {number}", "bot.yaml": "build: sleep 100\nrun: python3 main.py\n"})


@pytest.mark.slow
def test_a_real_server_checks_a_newer_upload_while_older_builds_hang_and_can_be_closed(tmp_path):
    with ServerProcess(class_league(tmp_path)) as server:
        teacher, cy, di = server.teacher(), server.person("Cy Poe"), server.person("Di Moe")
        hanging = [cy.send(hanging_bot(number), "bot.zip")["version"] for number in range(MAX_CHECKS_PER_TEAM)]
        di.submit()
        newest = cy.submit(WORKS + "# Fixed")
        assert [cy.version(version)["status"] for version in hanging] == ["checking"] * len(hanging)
        assert not any(cy.version(version)["delay"] for version in hanging)
        teacher.close()
        assert cy.version(hanging[-1])["status"] == "checking"
        assert grades_from(teacher)["Cy Poe"]["version"] == newest


@pytest.fixture
def index(monkeypatch, tmp_path):
    with FakePythonIndex() as index:
        index.add("helper")
        for name, value in (
            index.variables() | {"ARENA_CACHE": str(tmp_path / "cache"), "UV_HTTP_RETRIES": "0"}
        ).items():
            monkeypatch.setenv(name, value)
        yield index


NEEDS_A_PACKAGE = zipped({"main.py": "import helper\n" + WORKS, "requirements.txt": "helper\n"})


@pytest.mark.slow
def test_an_upload_waits_while_the_index_is_down_and_then_passes(tmp_path, index, monkeypatch):
    monkeypatch.setattr(jobs, "_MIN_RETRY_SECONDS", 600)
    with InProcessServer(class_league(tmp_path, dependencies="fetch")) as server:
        teacher, cy = server.teacher(), server.person("Cy Poe")
        index.status = 503
        version = cy.send(NEEDS_A_PACKAGE, "bot.zip")["version"]
        row = cy.version(version)
        assert row["status"] == "checking" and "No bot caused this" in row["delay"]
        assert "tries again by itself" in cy.text("/me")
        index.status = None
        teacher.press("/staff", "Try them again now")
        assert (cy.version(version)["status"], cy.version(version)["delay"]) == ("playing", None)


@pytest.mark.slow
@pytest.mark.parametrize("failure", ["the index is down", "one file is refused"])
def test_the_close_goes_on_with_a_question(tmp_path, index, failure, monkeypatch):
    monkeypatch.setattr(jobs, "_MIN_RETRY_SECONDS", 600)
    with InProcessServer(class_league(tmp_path, dependencies="fetch")) as server:
        teacher, cy, di = server.teacher(), server.person("Cy Poe"), server.person("Di Moe")
        earlier = di.submit()
        pages = dict(index.pages)
        if failure == "the index is down":
            index.status = 403
        else:
            index.pages = {path: page for path, page in pages.items() if not path.endswith(".whl")}
        versions = [person.send(NEEDS_A_PACKAGE, "bot.zip")["version"] for person in (cy, di)]
        page = teacher.close()
        assert "this host may be the cause" in page and f"Their upload 2 ({versions[1]}) could not be checked" in page
        rows = grades_from(teacher)
        assert [(rows[name]["grade"], rows[name]["version"]) for name in ("Cy Poe", "Di Moe")] == [
            ("", versions[0]),
            ("", earlier),
        ]
        index.status, index.pages = None, pages
        teacher.close()
        assert [(row["grade"], row["version"]) for row in grades_from(teacher).values()][2:] == [
            ("10", version) for version in versions
        ]


@pytest.mark.parametrize("error", [MissingToolchainError("gcc"), OSError("/private/path is gone")])
def test_no_failure_of_the_host_rejects_an_upload(tmp_path, monkeypatch, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(jobs, "_MIN_RETRY_SECONDS", 0.05)
    with InProcessServer(class_league(tmp_path)) as server:
        teacher, cy = server.teacher(), server.person("Cy Poe")
        with monkeypatch.context() as broken:
            broken.setattr("arena.server.upload_check.run_checks", fail)
            version = cy.send()["version"]
            poll(
                lambda: cy.version(version) and jobs.waiting_jobs(server.competition.database)[0].attempts > 4, "tries"
            )
            assert "/private" not in cy.text("/me") and str(error)[:13] in teacher.text("/staff")
        assert cy.verdict(version)["status"] == "playing"


@pytest.mark.parametrize("league_format", ["gauntlet", "round_robin"])
def test_a_competition_closes_even_if_no_bot_can_play(tmp_path, league_format):
    staff = ["builtin:random"]
    with InProcessServer(class_league(tmp_path, format=league_format, staff=staff)) as server:
        teacher = server.teacher()
        server.person("Cy Poe").submit("oops(", status="rejected")
        assert "1 waits for an answer" in teacher.close()


def test_a_bot_that_has_no_opponent_in_the_final_is_not_given_0(tmp_path):
    with InProcessServer(class_league(tmp_path, format="round_robin", staff=None)) as server:
        teacher = server.teacher()
        server.person("Cy Poe").submit()
        server.person("Di Moe").submit("oops(", status="rejected")
        teacher.close()
        assert grades_from(teacher)["Cy Poe"]["grade"] in ("10", "")


def test_submit_says_why_a_check_is_delayed_and_stops_waiting(tmp_path, index, monkeypatch):
    monkeypatch.setattr(jobs, "_MIN_RETRY_SECONDS", 600)
    monkeypatch.setattr("arena.workbench.ladder.upload._MAX_OUTAGE_SECONDS", 0.1)
    with InProcessServer(class_league(tmp_path, dependencies="fetch")) as server:
        index.status = 503
        environment = {"ARENA_TOKEN": server.person("Cy Poe").token}
        bot = write(tmp_path / "bot.zip", NEEDS_A_PACKAGE)
        message = " ".join(cli("submit", bot, "--to", server.url, env=environment, status=1).stderr.split())
        assert "cannot check it yet" in message and "The upload is kept" in message

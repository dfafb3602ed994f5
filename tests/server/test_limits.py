"""Test limits, malformed requests and bad uploads. Each is refused clearly, and the server and its ladder go on."""

import http.client
import json
import time
from contextlib import closing
from datetime import datetime
from itertools import count
from types import SimpleNamespace

import pytest

from arena.server import rate_limit
from arena.server.errors import RequestRefusedError
from arena.server.web.http_server import FORM_OVERHEAD_BYTES
from tests.server.servers import InProcessServer
from tests.server.support import CRASHES, WORKS, class_league
from tests.support import bot_source, cli, write, zipped

KB = 1024
RULES = {"games_per_bot": 40, "upload_size": "1MB", "uploads_in_all": "2MB", "uploads_per_hour": 12}
NUMBERS = count()
CHUNKED = {"Transfer-Encoding": "chunked"}


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    return tmp_path_factory.mktemp("flags")


@pytest.fixture(scope="module")
def server(tmp_path_factory, flags):
    keys = {"serve": RULES, "allow_read": [str(flags)], "limits": {"startup": "3s"}}
    with InProcessServer(class_league(tmp_path_factory.mktemp("class"), **keys)) as server:
        yield server


@pytest.fixture(scope="module")
def teacher(server):
    return server.teacher().with_token()


@pytest.fixture
def student(teacher):
    return teacher.enrol(f"Student {next(NUMBERS)}")


@pytest.fixture(scope="module")
def ranked_student(teacher):
    """Return a student who has a version that plays."""
    person = teacher.enrol("Vera Old")
    person.playing = person.submit()
    return person


def padded(size):
    return (WORKS + "#" * size)[:size]


def statuses(person):
    return {row["version"]: row["status"] for row in person.api("GET", "/versions").json()}


def upload_in_chunks(person, source):
    """Upload a bot with chunked encoding. Unlike `requests`, this reads the answer only if it could send everything."""
    start = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n'
    body = start + source.encode() + b"\r\n--edge--\r\n"
    headers = {"Authorization": f"Bearer {person.token}", "Content-Type": "multipart/form-data; boundary=edge"}
    with closing(http.client.HTTPConnection("127.0.0.1", person.server.port, timeout=60)) as connection:
        chunks = (body[offset : offset + 64 * KB] for offset in range(0, len(body), 64 * KB))
        connection.request("POST", "/api/versions", chunks, headers)
        response = connection.getresponse()
        return response.status, json.load(response)


@pytest.mark.parametrize("size", [1024 * KB + 1, 1400 * KB, 30 * 1024 * KB])
def test_an_upload_that_is_too_large_is_told_the_limit(student, size):
    source = padded(size)
    assert "at most 1" in student.send(source, status=413)["error"]
    assert "at most 1" in student.post("/me/uploads", 413, {"file": ("bot.py", source)}).text
    status, answer = upload_in_chunks(student, source)
    assert status == 413 and "at most 1" in answer["error"]
    assert statuses(student) == {}


def answer_to_unfinished_upload(server, headers, start_of_body=None):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("POST", "/api/versions", start_of_body, headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_a_body_that_is_too_large_to_discard_is_refused_before_its_end(server):
    status, answer = answer_to_unfinished_upload(server, {"Content-Length": str(10**12)})
    assert status == 413 and "at most 1" in json.loads(answer)["error"]


def test_a_line_between_chunks_cannot_go_on_for_ever(server):
    assert answer_to_unfinished_upload(server, CHUNKED, b"1" * 16 * KB)[0] == 413


def test_the_lines_between_chunks_cannot_be_larger_than_an_upload(server):
    chunk = b"1;".ljust(KB - 4, b"a") + b"\r\n#\r\n"  # It has one byte of data, and one kilobyte of framing.
    # The last byte passes the limit, so the client has sent everything when the server closes the connection.
    chunks = chunk * (1024 + FORM_OVERHEAD_BYTES // KB) + b"1"
    status, answer = answer_to_unfinished_upload(server, CHUNKED, chunks)
    assert status == 413 and "at most 1" in json.loads(answer)["error"]


def test_uploads_of_the_largest_size_are_taken_up_to_the_total(student):
    source = padded(1024 * KB)
    status, answer = upload_in_chunks(student, source)
    assert status == 201
    student.send(source)
    assert "uploads_in_all" in student.send(status=413)["error"]
    assert student.api("GET", f"/versions/{answer['version']}/source").text == source


def test_a_refusal_names_the_limit_that_was_passed(student):
    assert "too long" in student.post("/unrated", 413, version="v" * 20 * KB).text
    files = [("file", (f"{number}.py", "")) for number in range(5100)]
    assert "5,000 files" in student.api("POST", "/versions", 413, files=files).json()["error"]


def test_the_upload_rate_is_per_team_and_survives_a_restart_and_failed_sign_ins_are_limited(server, teacher, student):
    ann, ben = teacher.enrol("Ann Lee"), teacher.enrol("Ben Roe")
    for person in [ann, ben] * 6:
        person.send("no bot", "notes.txt")
    assert statuses(ann).keys() == statuses(ben).keys() and len(statuses(ann)) == 12

    visitor = server.visitor()
    for number in range(10):
        visitor.get("/sign-in/wrong", 403, headers={"X-Forwarded-For": f"192.0.2.{number}"})
    refusals = [
        visitor.get("/sign-in/wrong", 429),
        visitor.request("POST", "/api/sign-in", 429, json={"link": "wrong"}),
        visitor.get("/api/versions", 429, headers={"Authorization": "Bearer wrong"}),
    ]
    for refusal in refusals:
        assert "sign-ins" in refusal.text and 0 < int(refusal.headers["Retry-After"]) <= 60
    student.get("/me")
    student.api("GET", "/versions")

    for is_restarted in (False, True):
        if is_restarted:
            server.stop()
            server.start()
        refusal = ben.api("POST", "/versions", 429, files={"file": ("bot.py", WORKS)})
        assert "12 uploads an hour" in refusal.json()["error"] and 3000 < int(refusal.headers["Retry-After"]) <= 3600
        assert "12 uploads an hour" in ann.post("/me/uploads", 429, {"file": ("bot.py", WORKS)}).text
    student.send()


def test_a_rate_limit_holds_for_each_sender_and_forgets_after_its_window(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 100.0)
    monkeypatch.setattr(rate_limit, "time", clock)
    limit = rate_limit.RateLimit(3, 60, "Too many.")
    for _ in range(3):
        limit.count("127.0.0.1")
    clock.monotonic = lambda: 159.0
    with pytest.raises(RequestRefusedError, match=r"Too many\. Try again in 1 second") as refusal:
        limit.count("127.0.0.1")
    assert refusal.value.retry_after == 1
    limit.count("127.0.0.2")
    clock.monotonic = lambda: 160.0
    limit.count("127.0.0.1")


def test_no_header_sets_the_time_of_arrival(student):
    names = ("X-Arena-Arrived", "X_Arena_Arrived", "Date")
    headers, before = dict.fromkeys(names, "1000000000") | {"Authorization": f"Bearer {student.token}"}, time.time()
    answer = student.request("POST", "/api/versions", 201, headers=headers, files={"file": ("a.txt", "a")}).json()
    arrived = datetime.fromisoformat(student.version(answer["version"])["arrived"])
    assert int(before) <= arrived.timestamp() <= time.time()


def test_malformed_uploads_are_refused(student, teacher):
    multipart = {"Authorization": f"Bearer {student.token}", "Content-Type": "multipart/form-data; boundary=edge"}
    for options, words in [
        ({}, "No file arrived"),
        ({"data": {"file": WORKS}}, "No file arrived"),
        ({"json": {"file": WORKS}}, "No file arrived"),
        ({"files": {"other": ("bot.py", WORKS)}}, "No file arrived"),
        ({"files": {"file": ("", WORKS)}}, "No file arrived"),
        ({"files": {"file": ("bot.py", "")}}, "is empty"),
        ({"files": [("file", ("bot.py", WORKS))] * 2}, "same name"),
    ]:
        assert words in student.api("POST", "/versions", 400, **options).json()["error"]
    cut_off = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\nimport'
    for body in (cut_off, b"\xff" * 100):
        assert student.request("POST", "/api/versions", 400, headers=multipart, data=body).json()["error"]
    assert statuses(student) == {}
    assert "`staff`" in teacher.send(status=403)["error"]


@pytest.mark.slow
def test_a_file_of_any_name_is_kept_checked_and_given_back(student):
    names = ["C:\\me\\../../bot.py", "é" * 300 + ".py", "-c *\0\x1b';.py", "..", "/"]
    for name in names:
        version = student.api("POST", "/versions", 201, files={"file": (name, WORKS)}, data={"name": name}).json()
        verdict = student.verdict(version["version"])
        assert verdict["status"] == "playing" or not name.endswith(".py"), verdict
        assert "could not check" not in str(verdict["reason"])
        assert student.api("GET", f"/versions/{verdict['version']}/source").text == WORKS
    student.get("/me")


@pytest.mark.parametrize("odd", ["0", "-1", "9" * 19, "9" * 300, "9" * 5000, "%00", "%ff", "%ed%a0%80", "²", "..%2F"])
def test_no_odd_value_is_an_error_of_the_server(server, teacher, ranked_student, odd):
    version = ranked_student.playing
    gets = [
        *(f"/{start}{odd}.html" for start in ("games/", "seats-", "bots/", "unrated/")),
        *(f"/{start}/{odd}" for start in ("assets", "static", "final", "versions", "api/versions", "staff/teams")),
        *(f"/staff/final/{part}/{odd}" for part in ("feedback", "files")),
        *(f"{start}/versions/{version}/logs?after={odd}&faults={odd}" for start in ("", "/api")),
        f"/versions/{version}/games?before={odd}&against={odd}",
        f"/kits/{odd}.zip",
    ]
    posts = [f"/staff/accounts/{odd}/link", f"/staff/teams/{odd}/extension", f"/staff/versions/{odd}/retire"]
    for person in (server.visitor(), ranked_student, teacher):
        for path in gets:
            assert person.get(path, None).status_code in (200, 401, 403, 404), path[:60]
    for path in posts:
        teacher.post(path, 404)
    teacher.post("/staff/deadline", 400, when=odd, zone="UTC")
    teacher.post("/staff/deadline", 400, when="2030-01-01 12:00", zone=f"Europe/{odd}")
    teacher.post("/staff/reveal", 409, steps=odd)
    ranked_student.post("/unrated", 400, version=version, opponent=odd)


def test_wrong_methods_routes_and_json_are_refused_in_the_requests_format(server):
    visitor = server.visitor()
    assert "no such page" in visitor.get("/api/nothing", 404).json()["error"]
    assert "no such page" in visitor.text("/nothing", 404)
    for method in ("PUT", "DELETE", "POST"):
        response = visitor.request(method, "/api/standings", 405)
        assert response.json()["error"] and "GET" in response.headers["Allow"]
    for body in ("", "{", "[]", '{"link": 1}', "[" * 15_000, '{"link": ' + "9" * 5000 + "}", b"\xff"):
        response = visitor.request("POST", "/api/sign-in", 400, data=body, headers={"Content-Type": "application/json"})
        assert '{"link"' in response.json()["error"]


BAD_UPLOADS = {
    "essay.txt": "I did not get round to it.",
    "damaged.zip": zipped({"main.py": WORKS})[:-40],
    "leaving.zip": zipped({"../../main.py": "1 / 0", "/tmp/main.py": "1 / 0"}),
    "submissions.zip": zipped({"leeann_770001_1_bot.py": CRASHES, "roeben_770002_2_bot.py": CRASHES}),
    "crashes.py": CRASHES,
    "silent.py": bot_source("time.sleep(30)"),
}


@pytest.mark.parametrize("name", BAD_UPLOADS)
def test_a_bad_upload_is_rejected_and_replaces_nothing(server, ranked_student, name, tmp_path):
    verdict = ranked_student.verdict(ranked_student.send(BAD_UPLOADS[name], name)["version"])
    assert verdict["status"] == "rejected" and "arena-upload-" not in verdict["reason"]
    assert ranked_student.version(ranked_student.playing)["status"] == "playing"
    assert verdict["reason"].split()[0] in ranked_student.text("/me")
    ranked_student.post(f"/versions/{verdict['version']}/choose", 409)
    if name != "submissions.zip":  # `arena check` reads that file as the download of a whole class.
        checked = cli("check", write(tmp_path / name, BAD_UPLOADS[name]), status=2)
        assert " ".join(verdict["reason"].split()[:8]) in " ".join((checked.stdout + checked.stderr).split())


@pytest.mark.slow
def test_no_upload_chooses_whose_it_is(server, ranked_student, student):
    for claimed in ("greedy", "Vera Old"):
        files = {"main.py": WORKS, "bot.yaml": json.dumps({"name": claimed})}
        version = student.submit(zipped(files), "poecy_770003_1_bot.zip")
        assert student.version(version)["bot"].startswith("Student")
    rows = server.wait_for_rest(version, ranked_student.playing)
    names = {row["bot"]: row["version"] for row in rows}
    assert len(names) == len(rows) and names["Vera Old"] == ranked_student.playing and names["greedy"] != version


@pytest.mark.slow
def test_a_benched_version_stops_nothing_and_an_earlier_one_can_be_chosen(server, teacher, student, flags):
    good = student.submit()
    bad = server.bench(student, flags, "only on the ladder")
    assert statuses(student) == {good: "retired", bad: "rejected"}
    assert "only on the ladder" in student.version(bad)["reason"]
    assert "only on the ladder" in student.text("/me")
    student.post(f"/versions/{good}/choose")
    assert statuses(student) == {good: "playing", bad: "retired"}
    server.wait_for_rank(good)

    teacher.post(f"/staff/versions/{good}/retire")
    assert good not in str(server.standings())
    assert "retired" in student.post(f"/versions/{good}/choose", 403).text
    student.post("/unrated", 409, version=good, opponent=server.standings()[0]["version"])
    teacher.post(f"/versions/{good}/choose")
    server.wait_for_rank(good)


@pytest.mark.slow
def test_pages_open_while_a_teams_work_is_waiting(server, student):
    older, newer = student.submit(), student.submit(WORKS + "# Newer")
    [opponent] = [row["version"] for row in server.standings() if row["bot"] == "greedy"]
    with server.paused("job worker"):
        student.post("/unrated", version=newer, opponent=opponent)
        student.post(f"/versions/{newer}/explain")
        student.post(f"/versions/{older}/choose")
        assert "Watch" not in student.text("/me")
        assert "This review is of" not in student.text(f"/versions/{newer}/explain")
    assert "Watch" in student.text("/me")
    assert "This review is of" in student.text(f"/versions/{newer}/explain")

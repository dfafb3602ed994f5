"""Test how much of the uploads that are on their way the server keeps, and from whom."""

import http.client
import json
import threading
from contextlib import ExitStack, closing
from itertools import count

import pytest

from arena.server import tokens
from arena.server.web import http_server, spool
from arena.server.web.spool import SpoolQuota
from tests.server.servers import InProcessServer
from tests.server.support import WORKS, class_league
from tests.support import wait_until

KB = 1024
SOURCE = WORKS + "#" * (1000 * KB)
BODY = (
    f'--edge\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\n{SOURCE}\r\n--edge--\r\n'.encode()
)
FIRST_PART = 900 * KB
NUMBERS = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    league = class_league(tmp_path_factory.mktemp("class"), serve={"upload_size": "1MB"})
    with InProcessServer(league) as server, server.paused("job worker", "ladder"):
        yield server


@pytest.fixture(scope="module")
def teacher(server):
    return server.teacher()


@pytest.fixture
def student(teacher):
    return teacher.enrol(f"Student {next(NUMBERS)}")


@pytest.fixture
def bodies(monkeypatch):
    """Return a list that gets the server's buffer for the body of each new request."""
    created = []

    class RecordedBuffer(http_server._BodyBuffer):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            created.append(self)

    monkeypatch.setattr(http_server, "_BodyBuffer", RecordedBuffer)
    return created


@pytest.fixture
def start_upload(server, bodies):
    """Return a function that sends most of an upload, and returns its connection once the server has read that much."""
    with ExitStack() as connections:

        def start(headers, size=FIRST_PART):
            bodies.clear()
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
            connections.enter_context(closing(connection))
            form = {"Content-Type": "multipart/form-data; boundary=edge", "Content-Length": str(len(BODY))}
            connection.request("POST", "/api/versions", BODY[:size], form | headers)
            wait_until(lambda: bodies and bodies[0].size == size)
            return connection

        yield start


def finish(connection, sent=FIRST_PART):
    connection.send(BODY[sent:])
    response = connection.getresponse()
    return response.status, json.load(response)


def token_of(person):
    return {"Authorization": f"Bearer {person.token}"}


def holds_nothing(body):
    return not body.strbuf and (body.buf is None or body.buf.file.closed)


def test_a_strangers_upload_is_not_kept_and_is_asked_to_sign_in(student, start_upload, bodies):
    [cookie] = [cookie for cookie in student.session.cookies if cookie.name.endswith("-session")]
    strangers = [
        {},
        {"Authorization": "Bearer wrong"},
        {"Cookie": f"{cookie.name}=wrong"},
        {"Cookie": f"{cookie.name}={student.token}"},
        {"Authorization": "Bearer \xff", "Cookie": f"{cookie.name}={cookie.value}"},
    ]
    for headers in strangers:
        connection = start_upload(headers)
        assert not bodies[0].overflowed and holds_nothing(bodies[0])
        status, answer = finish(connection)
        assert status == 401 and "token" in answer["error"]


def test_a_stranger_who_sends_chunks_or_uses_the_form_is_asked_to_sign_in(server, bodies):
    visitor = server.visitor()
    visitor.request("POST", "/api/versions", 401, data=iter([BODY[:FIRST_PART], BODY[FIRST_PART:]]))
    assert "sign-in link" in visitor.request("POST", "/me/uploads", 401, files={"file": ("bot.py", SOURCE)}).text
    assert [body.overflowed for body in bodies] == [False, False]


def test_a_large_upload_is_kept_with_a_token_or_with_a_session(student):
    student.send(SOURCE)
    student.session.auth = ("name", "a password for the proxy")
    student.post("/me/uploads", files={"file": ("bot.py", SOURCE + "#")})
    student.session.auth = None
    versions = [row["version"] for row in student.api("GET", "/versions").json()]
    assert {student.api("GET", f"/versions/{version}/source").text for version in versions} == {SOURCE, SOURCE + "#"}


def test_an_account_with_too_many_uploads_is_refused_until_one_ends(teacher, student, start_upload, bodies):
    abandoned = start_upload(token_of(student))
    abandoned_body = bodies[0]
    finished, _ = start_upload(token_of(student)), start_upload(token_of(student))
    refusal = student.api("POST", "/versions", 429, files={"file": ("bot.py", SOURCE)})
    assert "at once" in refusal.json()["error"] and refusal.headers["Retry-After"]
    teacher.enrol("Someone Else").send(SOURCE)

    abandoned.close()
    wait_until(lambda: holds_nothing(abandoned_body))
    assert finish(start_upload(token_of(student)))[0] == 201
    assert finish(finished)[0] == 201


def test_room_is_given_back_after_each_answer(student):
    for _ in range(2 * spool.UPLOADS_PER_ACCOUNT):
        student.api("POST", "/versions", 400, files={"other": ("bot.py", SOURCE)})


def test_a_slow_lookup_holds_up_no_other_request(server, student, start_upload, monkeypatch):
    has_started, may_end = threading.Event(), threading.Event()
    account_for_secret = tokens.account_for_secret

    def slow_lookup(*arguments):
        has_started.set()
        may_end.wait()
        return account_for_secret(*arguments)

    monkeypatch.setattr(tokens, "account_for_secret", slow_lookup)
    size = http_server.MAX_FORM_BYTES + 1
    try:
        connection = start_upload(token_of(student), size)
        wait_until(has_started.is_set)
        server.visitor().get("/api/standings")
    finally:
        may_end.set()
    assert finish(connection, size)[0] == 201


def test_a_class_of_200_has_room_whatever_some_of_them_hold():
    quota = SpoolQuota()
    taken = [sum(quota.reserve(account, 10, 10) for _ in range(5)) for account in range(200)]
    assert taken == [3] * 25 + [1] * 175
    assert not quota.reserve(200, 10, 10)
    quota.release(0, 10)
    assert quota.reserve(200, 10, 10)


def test_small_uploads_count_by_their_size():
    quota = SpoolQuota()
    assert all(quota.reserve(account, 1, 10) for account in range(900))
    assert sum(quota.reserve(0, 1, 10) for _ in range(40)) == 29

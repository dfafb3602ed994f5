"""Provide a small class, and people who use its server over HTTP."""

import csv
import html
import io
import json
import re
from datetime import UTC, datetime, timedelta

import requests

from tests.support import (
    SHORT_RULES,
    bot_source,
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
    """Write the league of a small graded class, with short games and a ladder that settles soon.

    A key whose value is None is left out.
    """
    write(folder / "roster.csv", roster)
    league = {
        "name": "Test class",
        "format": "gauntlet",
        "staff": ["builtin:random", "builtin:greedy"],
        "bots": ["submissions/*"],
        "roster": "roster.csv",
        "rules": SHORT_RULES,
        "seats": 2,
        "games_per_bot": 8,
        "luck": "off",
        "grading": {"base": 10},
        "anonymous": False,
        "serve": {"games_per_bot": 8},
    } | keys
    if league["grading"]:  # The tests' bots are often alike.
        league["grading"] = {"similar": "off"} | league["grading"]
    return write(folder / "league.yaml", json.dumps({key: value for key, value in league.items() if value is not None}))


def poll(condition, what):
    """Wait for a condition, with longer pauses than usual so that answering does not take all the server's time."""
    return wait_until(condition, what=what, pause=0.1)


class Person:
    """A person uses the server. `get` and `post` send cookies as a browser does, and `api` sends the token.

    Each of them asserts the response's status.
    """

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

    def form(self, page, button):
        """Return a function that presses a button, as it is on this page now. `page` is a path or a response."""
        text = (self.get(page) if isinstance(page, str) else page).text
        for attributes, body in re.findall(r"<form([^>]*)>(.*?)</form>", text, re.DOTALL):
            if re.search(rf'<button[^>]*(aria-label="|>){re.escape(button)}', html.unescape(body)):
                action = re.search(r'action="([^"]+)"', attributes)[1]
                hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', body))
                if 'method="post"' not in attributes:
                    return lambda: self.get(action, params=hidden)
                return lambda status=200, files=None, **fields: self.post(action, status, files, **hidden | fields)
        raise AssertionError(f"There is no button '{button}'.")

    def press(self, page, *buttons):
        """Press a button on a page, and then each further one on the page that follows. Return the last page."""
        for button in buttons:
            page = self.form(page, button)()
        return page

    def apply_roster(self):
        return self.press("/staff/accounts", "Make accounts from the roster", "Update the accounts")

    def api(self, method, path, status=200, **options):
        return self.request(method, f"/api{path}", status, headers={"Authorization": f"Bearer {self.token}"}, **options)

    def sign_in(self, link):
        path = "/sign-in/" + link.rpartition("/")[2]
        self.form_token = re.search(r'name="csrf_token" value="([^"]+)"', self.get(path).text)[1]
        self.post(path)
        return self

    def enrol(self, name):
        """Create an account, and return its person, signed in and with a token. This person must be staff."""
        return Person(self.server).sign_in(link_in(self.post("/staff/accounts", name=name))).with_token()

    def with_token(self):
        self.token = re.search(r'id="secret"[^>]*>(\w+)<', self.post("/me/token").text)[1]
        return self

    def send(self, source=WORKS, name="bot.py", status=201):
        """Upload a bot, and return the server's answer."""
        return self.api("POST", "/versions", status, files={"file": (name, source)}).json()

    def version(self, version):
        return self.api("GET", f"/versions/{version}").json()

    def verdict(self, version):
        return poll(lambda: (row := self.version(version))["status"] != "checking" and row, "a verdict")

    def submit(self, source=WORKS, name="bot.py", status="playing"):
        """Upload a bot, wait for its check, and return its version."""
        verdict = self.verdict(self.send(source, name)["version"])
        assert verdict["status"] == status, verdict
        return verdict["version"]

    def wait_for(self, path, words):
        return poll(lambda: words in (text := self.text(path)) and text, f"'{words}' on {path}")

    def close(self):
        """Close the competition, and return the final's page once it has its results. This person must be staff."""
        self.post("/staff/close")
        return self.wait_for("/staff/final", "The reveal")


def text_of(response):
    return " ".join(
        html.unescape(
            re.sub(r"</?(bdi|wbr|strong|a)\b[^>]*>|<span data-own-time[^>]*></span>", "", response.text)
        ).split()
    )


def link_in(response):
    return re.search(r"http://[\w.:]+/sign-in/\w+", response.text)[0]


def grades_in(text):
    return {row["name"]: row for row in csv.DictReader(io.StringIO(text.lstrip("\ufeff")))}


def grades_from(teacher):
    return grades_in(teacher.get("/staff/final/files/grades.csv").content.decode())


def from_now(**span):
    return f"{datetime.now(UTC) + timedelta(**span):%Y-%m-%dT%H:%M:%S}"

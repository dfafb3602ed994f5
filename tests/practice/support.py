"""Play practice games as a page does, and serve them from a thread."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from random import Random
from urllib.parse import urlsplit

from arena.common.progress import ignore_progress
from arena.games.registry import find_game
from arena.league.setup import Setup
from arena.practice.local_game import local_server
from arena.practice.requests import parse_request
from tests.support import HAS_SANDBOX

SHORT_BOARD = {"star": 6, "squares": {2: "swap", 3: "bouffon"}}
UNMEASURED_RULES = {"board": SHORT_BOARD, "deck": {"values": 30, "copies": 2, "jokers": 6}, "hand_size": 3}
"""A game is short under these rules, and no model suits them, so none is fitted."""


def setup_for(rules=None, game="bouffon"):
    return Setup(find_game(str(game), rules), sandbox=HAS_SANDBOX)


class Screen:
    """A screen sends requests through `send(body)`, and keeps every reply that it gets."""

    def __init__(self, send):
        self._send = send
        self.replies, self.events, self.state = [], [], None

    def ask(self, kind, **fields):
        known = {"game": self.state["id"], "since": len(self.events)} if self.state and kind != "start" else {}
        reply = json.loads(self._send(json.dumps({"type": kind, **known, **fields}).encode()))
        self.replies.append(reply)
        if state := reply["state"]:
            self.state, self.events = state, self.events[: state["since"]] + state["events"]
        return reply

    def start(self, *bots):
        """Start a game. An empty text seats a person."""
        self.ask("start", players=[{"bot": bot} for bot in bots])
        return self

    def next_turn(self):
        """Return the next turn with all that its player may see, or None if the game is over."""
        while not (self.state["turn"] or self.state["places"]):
            self.ask("look")
        turn = self.state["turn"]
        return turn and turn | self.ask("reveal", turn=turn["number"])["private"]

    def play(self, turns=10_000):
        """Choose at random, in a way that depends only on the turn."""
        for _ in range(turns):
            if (turn := self.next_turn()) is None:
                break
            self.ask("choose", turn=turn["number"], choice=Random(turn["number"]).randrange(len(turn["legal"])))
        return self


def screen_at(table):
    return Screen(lambda body: table.answer(parse_request(body)))


def fetch(address, path=None, body=None, **headers):
    """Return the status and the body of a reply. `path` replaces the address's own."""
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=60)
    connection.request("POST" if body else "GET", path or parts.path, body, headers)
    with closing(connection), connection.getresponse() as response:
        return response.status, response.read()


def screen_on(address):
    screen = Screen(lambda body: fetch(f"{address}api", body=body)[1])
    screen.ask("look")
    return screen


@contextmanager
def serving(setup, *bots, seed=1):
    with local_server(bots, setup, seed, 0, ignore_progress) as server:
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield server
        finally:
            server.stop()
            thread.join()

"""Test the messages that a bot is sent."""

import base64
import json
import zlib

import pytest

from arena.results.store.reader import StoreReader
from tests.support import SEED, run, write

LISTENER = """\
import json, sys
kept = []
for line in sys.stdin:
    message = json.loads(line)
    kept.append(message)
    if message["type"] == "hello":
        print('{"ready":true}')
    elif message["type"] == "turn":
        print(json.dumps({"id": message["id"], "action": 0}))
import base64, zlib
print(base64.b64encode(zlib.compress(json.dumps(kept).encode())).decode(), file=sys.stderr)
"""


@pytest.fixture(scope="module")
def transcript(tmp_path_factory):
    """Return the messages that a bot received at one table, and the games of that table."""
    folder = tmp_path_factory.mktemp("protocol")
    results = run(folder, write(folder / "listener.py", LISTENER), "builtin:greedy", "builtin:random", seats=3)
    [(_, log)] = StoreReader(results.folder).logs("listener")
    return json.loads(zlib.decompress(base64.b64decode(log))), list(results.games(events=True))


def numbers_in(value):
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        for item in items:
            yield from numbers_in(item)
    elif isinstance(value, int):
        yield value


def test_hello_gives_the_protocol_rules_and_limits(transcript):
    hello = transcript[0][0]
    assert hello | {"rules": None} == {
        "type": "hello",
        "protocol": 1,
        "game": "bouffon",
        "rules": None,
        "limits": {"move_ms": 1000, "startup_ms": 10000, "memory_mb": 512, "bank_ms": 0},
    }
    assert hello["rules"]["deck"] == {"values": 10, "copies": 5, "jokers": 10}


def test_one_process_plays_the_table_and_counts_its_own_turns(transcript):
    messages, games = transcript
    starts = [message for message in messages if message["type"] == "game_start"]
    assert [start["you"] for start in starts] == [game["bots"].index("listener") for game in games]
    assert len({start["seed"] for start in starts}) == 3
    assert [end["places"] for end in messages if end["type"] == "game_end"] == [game["places"] for game in games]
    turns = [message for message in messages if message["type"] == "turn"]
    assert [turn["id"] for turn in turns] == list(range(1, len(turns) + 1))
    assert all(turn.keys() == {"type", "id", "view", "events", "legal", "time_ms", "bank_ms"} for turn in turns)
    assert all(len(turn["legal"]) > 1 for turn in turns)


def test_a_bot_receives_every_event_once_and_no_secret(transcript):
    messages, games = transcript
    expected = []
    for game in games:
        you = game["bots"].index("listener")
        for event in game["events"]:
            if event["type"] == "deal":
                event = event | {
                    "hands": [hand if player == you else None for player, hand in enumerate(event["hands"])]
                }
            if event["type"] == "draw" and event["player"] != you:
                event = event | {"card": None}
            expected.append(event)
    assert [event for message in messages for event in message.get("events", [])] == expected
    assert all(-(2**31) <= number < 2**31 for number in numbers_in(messages))
    assert not any(word in json.dumps(messages) for word in ("greedy", "random", str(SEED)))

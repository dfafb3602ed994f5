"""Write a bot that can say that it is reusable or parallel, and that records what its process has played."""

import re
from textwrap import dedent, indent

from arena.results.store.reader import StoreReader
from tests.support import write

PROBE = """\
import hashlib, json, os, select, sys, threading, time, uuid
{setup}
def reply(action=0):
    os.write(1, json.dumps({{"id": message["id"], "action": action}}).encode() + b"\\n")
def log(*words):
    os.write(2, " ".join(map(str, words)).encode() + b"\\n")
def lines():
    global unread
    while chunk := os.read(0, 1 << 20):
        unread += chunk
        while b"\\n" in unread:
            line, unread = unread.split(b"\\n", 1)
            yield line
me, games, seeds, heard, unread = uuid.uuid4().hex, 0, {{}}, hashlib.sha256(), b""
for line in lines():
    heard.update(line + b"\\n")
    message = json.loads(line)
    if message["type"] == "hello":
        print(json.dumps({{"ready": True, **{promises}}}))
    elif message["type"] == "game_start":
        games += 1
        seeds[message.get("game")] = message["seed"]
    elif message["type"] == "turn":
        seed = seeds[message.get("game")]
{on_turn}
    elif message["type"] == "game_end":
        seed = seeds.pop(message.get("game"))
{on_end}
"""
REUSABLE = {"reusable": True}
LOG_PROCESS_ID = 'log("process", me)'


def write_probe(path, promises, on_turn="reply()", on_end="pass", setup=""):
    parts = {"on_turn": indent(dedent(on_turn), " " * 8), "on_end": indent(dedent(on_end), " " * 8)}
    return write(path, PROBE.format(promises=promises, setup=dedent(setup), **parts))


def logs_of(folder, name):
    return dict(StoreReader(folder).logs(name))


def processes_of(folder, name):
    """Return the id of the bot's process for each game whose end it was told."""
    return re.findall(r"process (\w{32})", "\n".join(logs_of(folder, name).values()))


def tables_of(folder, name):
    return {game.table for game in StoreReader(folder).games() if name in game.bots}

"""Run the protocol loop of a Python bot over stdin and stdout."""

from __future__ import annotations

import json
import os
import sys

from arena.sdk.sessions import Sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from arena.sdk.bot import Strategy


def run(strategy: Strategy, *, reusable: bool = False, parallel: int = 0, game: str | None = None) -> None:
    """Play until the input ends. `strategy` is a function `choose(view, legal)`, a Bot class or a Bot.

    `reusable` promises that earlier games do not change how the bot plays. `parallel` makes the same promise, and also
    says how many games the bot can have under way at once. If `game` is given, the bot refuses to play any other game.
    """
    if sys.stdin.isatty():
        sys.exit(f"This is a bot: a referee talks to it. Try `arena check {sys.argv[0]}`.")
    if type(parallel) is not int or parallel < 0:
        raise ValueError(f"parallel is {parallel!r}. Give a whole number of games, such as parallel=32.")
    serve(strategy, bool(reusable or parallel), parallel, may_use_random_module=True, game=game)


def serve(
    strategy: Strategy, reusable: bool, parallel: int, may_use_random_module: bool, game: str | None = None
) -> None:
    """Answer the referee's messages until the input ends."""
    promises = {"reusable": reusable, "parallel": parallel}
    ready = {"ready": True} | {name: value for name, value in promises.items() if value}
    reply_descriptor = _take_over_stdout()
    for message in _read_messages(long_lived=reusable):
        kind = message["type"]
        if kind == "hello":
            if game not in (None, message["game"]):
                sys.exit(f"This bot plays {game}, but it was asked to play {message['game']}.")
            sessions = Sessions(strategy, message["game"], message["rules"], parallel > 1, may_use_random_module)
            os.write(reply_descriptor, json.dumps(ready, separators=(",", ":")).encode() + b"\n")
        elif kind == "turn":
            session = sessions.switch_to(message.get("game"))
            legal = session.dialect.actions(message["legal"])
            time_ms, bank_ms = message["time_ms"], message.get("bank_ms", 0)
            choice = session.turn(message["view"], message["events"], legal, time_ms, bank_ms)
            action = str(choice) if type(choice) is int else json.dumps(choice, default=repr)
            os.write(reply_descriptor, f'{{"id":{message["id"]},"action":{action}}}\n'.encode())
        elif kind == "game_start":
            sessions.start(message.get("game"), message["you"], message["players"], message["seed"])
        elif kind == "game_end":
            sessions.end(message.get("game"), message["places"], message["events"])


def _read_messages(long_lived: bool) -> Iterator[Any]:
    """Return an iterator over the decoded messages on stdin.

    Decoding is most of the cost of a turn. msgspec more than halves that cost, but it takes about fifty games to make
    up for the time of its import. So only a long-lived process uses it.
    """
    if long_lived:
        try:
            from msgspec.json import decode
        except ImportError:
            pass
        else:
            return map(decode, sys.stdin.buffer)
    raw_decode = json.JSONDecoder().raw_decode
    return (raw_decode(line.decode())[0] for line in sys.stdin.buffer)


def _take_over_stdout() -> int:
    """Send whatever the bot prints to its log, even from C code, and keep the real stdout for replies."""
    sys.stdout.flush()
    reply_descriptor = os.dup(1)
    os.dup2(2, 1)
    os.write(reply_descriptor, b"\n")  # This ends any line that the bot has left unfinished.
    return reply_descriptor

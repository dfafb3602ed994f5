"""Reads what a bot wrote on stdout: replies, debug prints and mistakes."""

import json
from collections.abc import Sequence
from typing import Any

import msgspec

from arena.common.text import quote
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.referee.faults import BotFault

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LEGAL_SHOWN = 6
_NO_JSON = (ValueError, RecursionError, msgspec.DecodeError)


class _PlainReply(msgspec.Struct, gc=False):
    id: int
    action: int


_PLAIN = msgspec.json.Decoder(_PlainReply)


def plain_choice(printed: bytes, turn: int) -> int:
    """Nearly always a bot prints one line, with the turn's id and an index. For all else this gives -1."""
    if printed.find(b"\n") + 1 != len(printed) or not printed.isascii():
        return -1
    try:
        reply = _PLAIN.decode(printed)
    except _NO_JSON:
        return -1
    return reply.action if reply.id == turn else -1


def plain_choices(printed: bytes, first_turn: int, numbers_legal: Sequence[int]) -> list[int]:
    """The same for several turns, with each index checked. For all else this gives none."""
    *lines, rest = printed.split(b"\n")
    if rest or len(lines) != len(numbers_legal) or not printed.isascii():
        return []
    choices: list[int] = []
    try:
        for reply, number_legal in zip(map(_PLAIN.decode, lines), numbers_legal, strict=True):
            if reply.id != first_turn + len(choices) or not 0 <= reply.action < number_legal:
                return []
            choices.append(reply.action)
    except _NO_JSON:
        return []
    return choices


def parse_reply(line: bytes) -> Json | None:
    """The JSON object on this line if it has `ready` or `action`, and None for a debug print."""
    value = parse_object(line)
    return value if value is not None and ("action" in value or "ready" in value) else None


def parse_object(line: bytes) -> Json | None:
    try:
        value = msgspec.json.decode(line.removeprefix(_BYTE_ORDER_MARK))
    except _NO_JSON:
        return None
    return value if isinstance(value, dict) else None


def answers_turn(reply: Json, turn: int, last_sent: int) -> bool:
    """Whether a reply is for this turn and not an earlier one. An `id` that was never sent is a fault."""
    if "action" not in reply:
        return False
    if "id" not in reply:
        raise BotFault("bad_reply", f'it has no "id". Repeat the turn\'s id: {{"id":{turn},"action":0}}.')
    if type(reply["id"]) is not int or not 1 <= reply["id"] <= last_sent:
        raise BotFault("bad_reply", f'its "id" was never sent. Repeat the turn\'s id, the number {turn}.')
    if reply["id"] > turn:
        raise BotFault("bad_reply", "that answers a later turn. Answer the turns in the order that they came.")
    return reply["id"] == turn


def index_of(action: Any, legal: Sequence[Json], game: Game) -> int:
    """The place in `legal` of a reply's `action`."""
    last = len(legal) - 1
    if type(action) is int:
        if not 0 <= action <= last:
            raise BotFault("illegal_action", f'that index is outside "legal", which runs from 0 to {last}.')
        return action
    if not isinstance(action, dict):
        hint = " Did your function end without a `return`?" if action is None else ""
        raise BotFault(
            "bad_reply", f'"action" must be a whole number from 0 to {last}, or one of the objects in "legal".{hint}'
        )
    with blaming_game(game.name):
        action = game.normalise(action)
    wanted = _spelling(action)  # Compared as JSON, because Python holds True, 1 and 1.0 equal.
    for index, candidate in enumerate(legal):
        if _spelling(candidate) == wanted:
            return index
    shown = ", ".join(json.dumps(candidate, separators=(",", ":")) for candidate in legal[:_LEGAL_SHOWN])
    more = f" and {len(legal) - _LEGAL_SHOWN} more" if len(legal) > _LEGAL_SHOWN else ""
    raise BotFault("illegal_action", f'that action is not in "legal", which holds {shown}{more}.')


def why_no_reply(line: bytes, finished: bool, example: str) -> str:
    """Tell an author why the last line that their bot printed did not count."""
    text = line.removeprefix(_BYTE_ORDER_MARK).strip()
    reply = parse_reply(text)
    if reply is not None and not finished:
        reason = "it does not end with a newline"
    elif reply is not None:
        reason = "it answers an earlier turn" if "action" in reply and "action" in example else "it is the wrong answer"
    elif (start := text.find(b"{")) > 0 and parse_reply(text[start:]) is not None:
        reason = "other text stands before the JSON. End each debug print with a newline, or send it to stderr"
    elif text.startswith(b"{'"):
        reason = "it is a Python dict, not JSON, which needs double quotes. Print json.dumps(reply)"
    elif _is_json(text):
        reason = 'it is not an object with "ready" or "action"'
    else:
        reason = "it is not valid JSON"
    return f"The last line it printed, {quote(text)}, was no reply: {reason}. A reply looks like {example}."


def _spelling(action: Json) -> bytes | None:
    try:
        return msgspec.json.encode(action, order="sorted")
    except (TypeError, RecursionError):
        return None


def _is_json(text: bytes) -> bool:
    try:
        msgspec.json.decode(text)
    except _NO_JSON:
        return False
    return True

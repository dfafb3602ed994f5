"""Parse what a bot wrote on stdout, and tell replies from debug prints and mistakes."""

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
_MAX_LEGAL_SHOWN = 6
_DECODING_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)


class _PlainReply(msgspec.Struct, gc=False):
    id: int
    action: int


_PLAIN_DECODER = msgspec.json.Decoder(_PlainReply)


def parse_plain_choice(printed: bytes, turn: int) -> int:
    """Return the chosen index if the output is one line with this turn's id and an index, and otherwise -1.

    This is the fast path, which nearly every reply takes. The caller must check that the index is in range.
    """
    if printed.find(b"\n") + 1 != len(printed) or not printed.isascii():
        return -1
    try:
        reply = _PLAIN_DECODER.decode(printed)
    except _DECODING_ERRORS:
        return -1
    return reply.action if reply.id == turn else -1


def parse_plain_choices(printed: bytes, first_turn: int, legal_counts: Sequence[int]) -> list[int]:
    """Return the chosen indexes if the output is one plain, valid reply for each turn, and otherwise an empty list.

    This is the fast path for a batch of turns. `legal_counts` has the number of legal actions in each turn.
    """
    *lines, rest = printed.split(b"\n")
    if rest or len(lines) != len(legal_counts) or not printed.isascii():
        return []
    choices: list[int] = []
    try:
        for reply, legal_count in zip(map(_PLAIN_DECODER.decode, lines), legal_counts, strict=True):
            if reply.id != first_turn + len(choices) or not 0 <= reply.action < legal_count:
                return []
            choices.append(reply.action)
    except _DECODING_ERRORS:
        return []
    return choices


def parse_reply(line: bytes) -> Json | None:
    """Return the JSON object on this line if it has `ready` or `action`. Return None for a debug print."""
    value = parse_object(line)
    return value if value is not None and ("action" in value or "ready" in value) else None


def parse_object(line: bytes) -> Json | None:
    try:
        value = msgspec.json.decode(line.removeprefix(_BYTE_ORDER_MARK))
    except _DECODING_ERRORS:
        return None
    return value if isinstance(value, dict) else None


def answers_turn(reply: Json, turn: int, last_sent: int) -> bool:
    """Return whether a reply is for this turn, and not for an earlier one.

    Raise BotFault if its `id` is missing, was never sent, or belongs to a later turn.
    """
    if "action" not in reply:
        return False
    if "id" not in reply:
        raise BotFault("bad_reply", f'it has no "id". Repeat the turn\'s id: {{"id":{turn},"action":0}}.')
    if type(reply["id"]) is not int or not 1 <= reply["id"] <= last_sent:
        raise BotFault("bad_reply", f'its "id" was never sent. Repeat the turn\'s id, the number {turn}.')
    if reply["id"] > turn:
        raise BotFault("bad_reply", "that answers a later turn. Answer the turns in the order that they came.")
    return reply["id"] == turn


def action_index(action: Any, legal: Sequence[Json], game: Game) -> int:
    """Return the index in `legal` of a reply's `action`, which is an index or an object, or raise BotFault."""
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
    wanted = _canonical_json(action)  # Compare as JSON, because True, 1 and 1.0 are equal in Python.
    for index, candidate in enumerate(legal):
        if _canonical_json(candidate) == wanted:
            return index
    shown = ", ".join(json.dumps(candidate, separators=(",", ":")) for candidate in legal[:_MAX_LEGAL_SHOWN])
    more = f" and {len(legal) - _MAX_LEGAL_SHOWN} more" if len(legal) > _MAX_LEGAL_SHOWN else ""
    raise BotFault("illegal_action", f'that action is not in "legal", which holds {shown}{more}.')


def explain_non_reply(line: bytes, has_newline: bool, example: str) -> str:
    """Tell an author why the last line that their bot printed did not count."""
    text = line.removeprefix(_BYTE_ORDER_MARK).strip()
    reply = parse_reply(text)
    json_start = text.find(b"{")
    if reply is not None and not has_newline:
        reason = "it does not end with a newline"
    elif reply is not None:
        reason = "it answers an earlier turn" if "action" in reply and "action" in example else "it is the wrong answer"
    elif json_start > 0 and parse_reply(text[json_start:]) is not None:
        reason = "there is other text before the JSON. End each debug print with a newline, or send it to stderr"
    elif text.startswith(b"{'"):
        reason = "it is a Python dict, not JSON, which needs double quotes. Print json.dumps(reply)"
    elif _is_json(text):
        reason = 'it is not an object with "ready" or "action"'
    else:
        reason = "it is not valid JSON"
    return f"The last line it printed, {quote(text)}, is not a reply: {reason}. A reply looks like {example}."


def _canonical_json(action: Json) -> bytes | None:
    try:
        return msgspec.json.encode(action, order="sorted")
    except (TypeError, RecursionError):
        return None


def _is_json(text: bytes) -> bool:
    try:
        msgspec.json.decode(text)
    except _DECODING_ERRORS:
        return False
    return True

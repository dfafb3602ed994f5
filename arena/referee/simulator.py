"""Asks a greeted process to simulate one step of the game. Only `arena check-model` does."""

import re
from dataclasses import replace

from arena.common.limits import Limits, show_duration
from arena.common.text import quote
from arena.common.types import Json
from arena.referee.channel import Exited
from arena.referee.diagnosis import FLUSH, Breakdown, diagnose, with_stderr
from arena.referee.faults import BotFault
from arena.referee.process import FAILURES, BotProcess
from arena.referee.replies import parse_object
from arena.sandbox.clock import Pace, TimeUp

_MAY_BE_REPLY = re.compile(rb'"id"|"legal"|\\u00')
_WHEN = "Asked to simulate,"


class Unheeded(BotFault):
    """It let the message pass, or took it for a turn, as a program that does not know it would."""


def simulate(process: BotProcess, limits: Limits, line: str, number: int, last: bool = False) -> Json:
    """The reply to the message on this line, whose id is `number`. Raises BotFault.

    After the `last` its input ends, so a program that ignores the message exits and need not be waited for.
    """
    channel = process.channel
    channel.output.may_be_reply = _MAY_BE_REPLY
    allowed_ms = max(limits.startup_ms, limits.move_ms + limits.bank_ms)  # Its speed is not what is checked.
    try:
        printed = channel.ask(f"{line}\n".encode(), Pace(allowed_ms / 1000), wait=not last)
        if last and not channel.transport.unsent:  # Or a long message would be cut short.
            channel.transport.end_input()
        for candidate in channel.lines(printed):
            if (reply := _reply_on(candidate)) is not None:
                channel.settle()
                return _checked(reply, candidate, number)
            channel.output.note(candidate)
    except FAILURES as failure:
        raise _fault(process.breakdown(failure, number), allowed_ms, last) from None
    raise AssertionError("lines() ends only by raising")


def _reply_on(line: bytes) -> Json | None:
    """None for a debug print, such as an echo of the message."""
    value = parse_object(line)
    is_reply = value is not None and ("id" in value or "legal" in value) and value.get("type") != "simulate"
    return value if is_reply else None


def _checked(reply: Json, line: bytes, number: int) -> Json:
    said = f"{_WHEN} it replied {quote(line.strip())}"
    if "action" in reply and "legal" not in reply and "position" not in reply:
        raise Unheeded("bad_reply", f"{said}, as if to a turn.")
    legal = reply.get("legal")
    if isinstance(reply.get("id"), bool) or reply.get("id") != number:
        problem = f'its "id" is not the message\'s, {number}'
    elif not isinstance(legal, list) or not all(isinstance(action, dict) for action in legal):
        problem = '"legal" must be a list of actions, each an object'
    elif not isinstance(reply.get("position"), dict):
        problem = '"position" must be an object: the position after the action'
    else:
        return reply
    raise BotFault("bad_reply", f"{said}, but {problem}. {_example(number)}")


def _fault(breakdown: Breakdown, allowed_ms: int, input_ended: bool) -> BotFault:
    cause = breakdown.cause
    timed_out, left_quietly = isinstance(cause, TimeUp), isinstance(cause, Exited) and cause.status == 0
    if not (timed_out or left_quietly):
        return diagnose(replace(breakdown, last_line=b"", unfinished_line=b""), _WHEN)
    what = f"it gave no reply within {show_duration(allowed_ms)}." if timed_out else "it exited without a reply."
    if mistake := _mistake_in_last_line(breakdown):
        return BotFault("bad_reply", with_stderr(f"{_WHEN} {what} {mistake} {_example(breakdown.turn)}", breakdown))
    if input_ended:
        return Unheeded("timeout" if timed_out else "crash", with_stderr(f"{_WHEN} {what}", breakdown))
    advice = f"Look for an endless loop. {FLUSH}" if timed_out else "Keep reading lines until the input ends."
    return BotFault("timeout" if timed_out else "crash", with_stderr(f"{_WHEN} {what} {advice}", breakdown))


def _mistake_in_last_line(breakdown: Breakdown) -> str:
    """If it seems to have been meant as the reply."""
    line = breakdown.unfinished_line.strip() or breakdown.last_line.strip()
    if not re.search(rb"\blegal\b|\bposition\b", line) or b"simulate" in line:
        return ""
    if _reply_on(line) is not None:
        reason = "it does not end with a newline"
    elif parse_object(line) is not None:
        reason = 'it has neither "id" nor "legal"'
    else:
        reason = "it is not one JSON object, with double quotes, on a line of its own"
    return f"The last line it printed, {quote(line)}, was no reply: {reason}."


def _example(number: int) -> str:
    return f'A reply looks like {{"id":{number},"legal":[...],"position":{{...}}}}.'

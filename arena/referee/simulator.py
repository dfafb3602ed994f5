"""Ask a bot process that has answered hello to simulate one step of the game, for `arena check-model`."""

import re
from dataclasses import replace

from arena.common.limits import Limits, format_duration
from arena.common.text import quote
from arena.common.types import Json
from arena.referee.channel import ProcessExited
from arena.referee.diagnosis import ExchangeFailure, append_stderr, diagnose, flush_advice
from arena.referee.faults import BotFault, FaultKind
from arena.referee.process import EXCHANGE_ERRORS, BotProcess
from arena.referee.replies import parse_object
from arena.sandbox.clock import TimeLimit, TimeUp

_MAY_BE_REPLY = re.compile(rb'"id"|"legal"|\\u00')
_DETAIL_PREFIX = "Asked to simulate,"


class IgnoredMessageFault(BotFault):
    """The program ignored the message or answered it as a turn, so it probably does not know `simulate`."""


def simulate(process: BotProcess, limits: Limits, line: str, number: int, last: bool = False) -> Json:
    """Send the `simulate` message on this line, and return the reply, or raise BotFault.

    `number` is the message's id. After the `last` message the program's input ends, so a program that ignores the
    message exits, and there is no need to wait for it.
    """
    channel = process.channel
    channel.output.may_be_reply = _MAY_BE_REPLY
    allowed_ms = max(limits.startup_ms, limits.move_ms + limits.bank_ms)  # Speed is not being checked.
    try:
        printed = channel.ask(f"{line}\n".encode(), TimeLimit(allowed_ms / 1000), wait=not last)
        if last and not channel.transport.unsent:  # Ending the input sooner would cut a long message short.
            channel.transport.end_input()
        for candidate in channel.lines(printed):
            reply = _parse_reply(candidate)
            if reply is not None:
                channel.end_exchange()
                return _check_reply(reply, candidate, number)
            channel.output.log_non_reply(candidate)
    except EXCHANGE_ERRORS as cause:
        raise _diagnose_no_reply(process.collect_failure(cause, number), allowed_ms, last) from None
    raise AssertionError("lines() ends only by raising")


def _parse_reply(line: bytes) -> Json | None:
    """Return the reply on this line, or None for a debug print, such as an echo of the message."""
    value = parse_object(line)
    is_reply = value is not None and ("id" in value or "legal" in value) and value.get("type") != "simulate"
    return value if is_reply else None


def _check_reply(reply: Json, line: bytes, message_id: int) -> Json:
    """Return the reply if it has the right id and shape, and otherwise raise BotFault."""
    replied = f"{_DETAIL_PREFIX} it replied {quote(line.strip())}"
    if "action" in reply and "legal" not in reply and "position" not in reply:
        raise IgnoredMessageFault("bad_reply", f"{replied}, as if to a turn.")
    legal = reply.get("legal")
    if isinstance(reply.get("id"), bool) or reply.get("id") != message_id:
        problem = f'its "id" is not the message\'s, {message_id}'
    elif not isinstance(legal, list) or not all(isinstance(action, dict) for action in legal):
        problem = '"legal" must be a list of actions, each an object'
    elif not isinstance(reply.get("position"), dict):
        problem = '"position" must be an object: the position after the action'
    else:
        return reply
    raise BotFault("bad_reply", f"{replied}, but {problem}. {_example_reply(message_id)}")


def _diagnose_no_reply(failure: ExchangeFailure, allowed_ms: int, input_ended: bool) -> BotFault:
    cause = failure.cause
    timed_out = isinstance(cause, TimeUp)
    exited_normally = isinstance(cause, ProcessExited) and cause.status == 0
    if not (timed_out or exited_normally):
        return diagnose(replace(failure, last_line=b"", unfinished_line=b""), _DETAIL_PREFIX)
    kind: FaultKind
    if timed_out:
        kind = "timeout"
        problem = f"it gave no reply within {format_duration(allowed_ms)}."
        advice = " ".join(["Look for an endless loop.", *flush_advice(failure.environment)])
    else:
        kind = "crash"
        problem = "it exited without a reply."
        advice = "Keep reading lines until the input ends."
    if mistake := _mistake_in_last_line(failure):
        return BotFault(
            "bad_reply", append_stderr(f"{_DETAIL_PREFIX} {problem} {mistake} {_example_reply(failure.turn)}", failure)
        )
    if input_ended:
        return IgnoredMessageFault(kind, append_stderr(f"{_DETAIL_PREFIX} {problem}", failure))
    return BotFault(kind, append_stderr(f"{_DETAIL_PREFIX} {problem} {advice}", failure))


def _mistake_in_last_line(failure: ExchangeFailure) -> str:
    """Say what is wrong with the last line if it seems to be meant as the reply, and otherwise return ""."""
    line = failure.unfinished_line.strip() or failure.last_line.strip()
    if not re.search(rb"\blegal\b|\bposition\b", line) or b"simulate" in line:
        return ""
    if _parse_reply(line) is not None:
        reason = "it does not end with a newline"
    elif parse_object(line) is not None:
        reason = 'it has neither "id" nor "legal"'
    else:
        reason = "it is not one JSON object, with double quotes, on a line of its own"
    return f"The last line it printed, {quote(line)}, is not a reply: {reason}."


def _example_reply(message_id: int) -> str:
    return f'A reply looks like {{"id":{message_id},"legal":[...],"position":{{...}}}}.'

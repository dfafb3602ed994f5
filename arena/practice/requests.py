"""Define the requests that the page of a practice game sends, as JSON objects with a "type"."""

from typing import Annotated

import msgspec

from arena.common.errors import InputError
from arena.common.text import one_line
from arena.practice.saved_game import Player

MAX_REQUEST_BYTES = 16 * 1024

_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Lessons = Annotated[list[Annotated[str, msgspec.Meta(max_length=40)]], msgspec.Meta(max_length=100)]


class BadRequestError(InputError):
    """A request cannot be granted. The message is safe to show to anyone, because it names nothing on the host."""


class Start(msgspec.Struct, tag="start"):
    """Start a new game, in place of the saved one."""

    players: list[Player]
    lessons: _Lessons = []


class Look(msgspec.Struct, tag="look"):
    """Play on if the bots are to move, and return the state of the game.

    A request that names another game or an earlier turn gets the same answer, and does nothing else. So it is safe to
    send a request twice, or from an old tab.
    """

    game: str = ""
    since: _Count = 0
    """The page already has this many of the game's events."""


class TurnRequest(Look, kw_only=True):
    turn: _Count


class Choose(TurnRequest, tag="choose", kw_only=True):
    choice: _Count
    lessons: _Lessons = []


class Reveal(TurnRequest, tag="reveal"):
    """Add what only the person whose turn it is may see."""


class Hint(TurnRequest, tag="hint"):
    """Add the choice of the strongest built-in bot."""


class ReviewRequest(Look, tag="review"):
    """Add the review, if the game is over."""


Request = Start | Look | Choose | Reveal | Hint | ReviewRequest
_DECODER: msgspec.json.Decoder[Request] = msgspec.json.Decoder(Request)


def parse_request(body: bytes) -> Request:
    try:
        return _DECODER.decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadRequestError(f"That request cannot be read: {one_line(str(error)[:200])}. Reload the page.") from None

"""The pile: the game's only source of luck."""

from __future__ import annotations

from hashlib import shake_256
from struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_BLOCK_SIZE = 64
_BLOCK = Struct(f"<{_BLOCK_SIZE}I")


class Pile:
    """The face-down cards of one round.

    Taking a random card at each draw equals shuffling after every trick, and costs far less. The random numbers are
    a keyed hash of the round and a counter, so cards seen say nothing of cards to come, and a copy is cheap.
    """

    __slots__ = ("_block", "_key", "_used", "bottom", "shuffled")

    def __init__(self, seed: bytes, round_number: int, shuffled: Iterable[int], bottom: Iterable[int] = ()) -> None:
        self.shuffled = list(shuffled)
        self.bottom = list(bottom)
        """Cards put under the pile, which come out in order once the shuffled ones are gone."""
        self._key = b"%b:%d" % (seed, round_number)
        self._block: tuple[int, ...] = ()
        self._used = 0

    def __len__(self) -> int:
        return len(self.shuffled) + len(self.bottom)

    def draw(self) -> int:
        shuffled = self.shuffled
        if not shuffled:
            return self.bottom.pop(0)
        offset = self._used % _BLOCK_SIZE
        if not offset:
            self._block = _BLOCK.unpack(shake_256(b"%b:%d" % (self._key, self._used)).digest(_BLOCK.size))
        self._used += 1
        return shuffled.pop(self._block[offset] % len(shuffled))

    def copy(self) -> Pile:
        twin = Pile.__new__(Pile)
        twin.shuffled, twin.bottom = self.shuffled[:], self.bottom[:]
        twin._key, twin._block, twin._used = self._key, self._block, self._used
        return twin

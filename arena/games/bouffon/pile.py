"""Model the pile of cards, which is the game's only source of luck."""

from __future__ import annotations

from hashlib import shake_256
from struct import Struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_BLOCK_SIZE = 64
_BLOCK = Struct(f"<{_BLOCK_SIZE}I")


class Pile:
    """A pile holds the face-down cards of one round.

    Taking a random card at each draw is the same as shuffling after every trick, and costs far less. The random numbers
    are a keyed hash of the round and a counter. So the cards seen reveal nothing about the cards to come, and a copy is
    cheap.
    """

    __slots__ = ("_block", "_key", "_used", "bottom", "shuffled")

    def __init__(self, seed: bytes, round_number: int, shuffled: Iterable[int], bottom: Iterable[int] = ()) -> None:
        self.shuffled = list(shuffled)
        self.bottom = list(bottom)
        """These cards were put under the pile. They come out in order once the shuffled cards are gone."""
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
        clone = Pile.__new__(Pile)
        clone.shuffled = self.shuffled[:]
        clone.bottom = self.bottom[:]
        clone._key = self._key
        clone._block = self._block
        clone._used = self._used
        return clone

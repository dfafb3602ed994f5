"""Rules of thumb that anyone would think of, made from the fields of any game's actions.

One is "the most cards; of those, the lowest value; of those, the first". Bots that agree by such a rule prove nothing.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from arena.classroom.similarity.positions import Json, Position

Choices = NDArray[np.int32]

_STEPS = 3
_MOST_TRAITS = 8


def plain_choices(positions: Sequence[Position]) -> Choices:
    """What the rules choose: a row for each that differs from the others, and a column for each position."""
    sizes = [len(position.legal) for position in positions]
    starts = np.cumsum([0, *sizes[:-1]])
    numbers = np.concatenate([np.arange(size, dtype=np.int32) for size in sizes])
    traits = _traits([action for position in positions for action in position.legal])

    def narrowed(shortlist: NDArray[np.bool_]) -> Iterator[NDArray[np.bool_]]:
        yield shortlist
        for trait in traits:
            scores = np.where(shortlist, trait, -np.inf)
            yield scores == np.repeat(np.maximum.reduceat(scores, starts), sizes)

    shortlists = [np.ones(len(numbers), bool)]
    for _ in range(_STEPS - 1):
        shortlists = list({short.tobytes(): short for longer in shortlists for short in narrowed(longer)}.values())
    rules: dict[bytes, Choices] = {}
    for shortlist in (short for longer in shortlists for short in narrowed(longer)):
        first = np.minimum.reduceat(np.where(shortlist, numbers, max(sizes)), starts)
        last = np.maximum.reduceat(np.where(shortlist, numbers, 0), starts)
        rules |= {first.tobytes(): first, last.tobytes(): last}
    return np.array(list(rules.values()), np.int32)


def _traits(actions: Sequence[Json]) -> list[NDArray[np.float64]]:
    """Each by action, and each both ways up."""
    measured = [dict(_measures(action)) for action in actions]
    names = Counter(name for measures in measured for name in measures).most_common(_MOST_TRAITS)
    traits = [np.array([measures.get(name, 0) for measures in measured], float) for name, _ in names]
    return [*traits, *(-trait for trait in traits)]


def _measures(action: Json) -> Iterator[tuple[str, float]]:
    for key, value in action.items():
        if isinstance(value, list):
            yield f"length of {key}", len(value)
            yield f"zeros in {key}", value.count(0)  # Games tend to write a wild card or an empty place so.
        elif isinstance(value, int | float):
            yield key, value
        else:
            yield f"{key} is {value}", 1

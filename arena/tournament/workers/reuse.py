"""Gives a table its processes, and decides what becomes of them and of their faults."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from arena.referee.faults import FaultInDoubt
from arena.referee.process_seat import ProcessSeat
from arena.referee.results import TableResult
from arena.referee.table import Manner
from arena.submissions.building.build import Built
from arena.tournament.workers.idle_processes import ROOM


@dataclass(frozen=True)
class Reuse:
    """How a run shares processes."""

    run: str
    """Its own name, so that no process passes from one run to another."""
    all_reusable: bool
    ranked: bool
    """If so, a fault in a reused process is in doubt, and games are never in flight."""
    doubted: frozenset[str] = frozenset()
    """The versions that have had a fault in doubt. None gets a second, or it could fault to have a bad table again."""

    def may_keep(self, version: str) -> bool:
        return not (self.ranked and version in self.doubted)


class Entrant(NamedTuple):
    version: str
    built: Built
    new_seat: Callable[[], ProcessSeat]


Play = Callable[[Sequence[ProcessSeat], Manner], TableResult]


def play_reusing(entrants: Sequence[Entrant], reuse: Reuse | None, play: Play) -> TableResult:
    if reuse is None:
        with _seats(entrants) as seats:
            return play(seats, Manner())
    manner = Manner(
        keep={number for number, entrant in enumerate(entrants) if reuse.may_keep(entrant.version)},
        all_reusable=reuse.all_reusable,
        in_flight=not reuse.ranked and reuse.doubted.isdisjoint(entrant.version for entrant in entrants),
        doubts_reused=reuse.ranked,
    )
    try:
        return _attempt(entrants, reuse, manner, play, afresh=False)
    except FaultInDoubt as failure:
        doubt = failure.doubt
    # Every process is new, because those of the first attempt have seen the deals.
    manner = replace(manner, in_flight=False, keep={*manner.keep} - {doubt.seat})
    result = _attempt(entrants, reuse, manner, play, afresh=True)
    result = replace(result, doubt=doubt)
    if not result.doubt_was_confirmed:
        game = next(game for game in result.games if game.id == doubt.game)
        player = game.lineup.index(doubt.seat)
        remark = (
            f"[At a first attempt, which does not count, it faulted ({doubt.kind}) {doubt.circumstances}. "
            f"{doubt.detail}]"
        )
        game.logs[player] = f"{remark}\n{game.logs[player]}".rstrip("\n")
    return result


def keep_greeted(seat: ProcessSeat, version: str, built: Built, reuse: Reuse | None) -> None:
    """The process that admission started goes on to its bot's first table."""
    if reuse and (reuse.all_reusable or seat.promises.reusable) and (process := seat.hand_over()):
        ROOM.keep(reuse.run, version, built, process)


def _attempt(entrants: Sequence[Entrant], reuse: Reuse, manner: Manner, play: Play, afresh: bool) -> TableResult:
    with _seats(entrants) as seats:
        for number in () if afresh else manner.keep:
            if process := ROOM.take(reuse.run, entrants[number].version, entrants[number].built):
                seats[number].adopt(process)
        result = play(seats, manner)
        for entrant, seat in zip(entrants, seats, strict=True):
            if process := seat.hand_over():
                ROOM.keep(reuse.run, entrant.version, entrant.built, process)
        return result


@contextmanager
def _seats(entrants: Sequence[Entrant]) -> Iterator[list[ProcessSeat]]:
    seats = [entrant.new_seat() for entrant in entrants]
    with ExitStack() as processes:
        for seat in seats:
            processes.callback(seat.close)
        yield seats

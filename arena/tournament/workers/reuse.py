"""Play a table with reused bot processes.

A fault is *in doubt* if it may come only from playing several games at the same time (games *in flight*). The table is
then played again. A ranked run never has games in flight, and never plays a table again for a bot's fault.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from arena.referee.faults import FaultInDoubt
from arena.referee.logs import with_remark
from arena.referee.process_seat import ProcessSeat
from arena.referee.results import TableResult
from arena.referee.table import TableOptions
from arena.submissions.building.build import BuiltBot
from arena.tournament.workers.idle_processes import IDLE_PROCESSES


@dataclass(frozen=True)
class ReuseOptions:
    """These options say how a run shares bot processes."""

    run_id: str
    """This id is unique to the run, so that no process passes from one run to another."""
    all_reusable: bool
    """If this is true, every bot's process is reused, even if the bot has not said that it is reusable."""
    ranked: bool
    """In a ranked run, a fault in a reused process voids its game, and games are never in flight."""
    only_builtin_bots: bool = False
    """This is true if grades must reach a stated precision. They then cannot rely on a student's promise.

    A bot that plays differently in each process shows that only if each of its tables has a new process.
    """
    retried_versions: frozenset[str] = frozenset()
    """These versions have already had a fault that did not count.

    A version gets no second one, because it could then fault on purpose whenever a game goes badly. Only a table that
    was already sent to a worker may still excuse a fault.
    """
    process_set: int = 0
    """A process is reused only within its set. Paired deals use a set for each game of a rotation, from 1."""

    def key_of(self, version: str) -> str:
        return f"{version}/{self.process_set}"

    def may_keep(self, version: str, built: BuiltBot) -> bool:
        if self.only_builtin_bots and built.recipe.language != "builtin":
            return False
        return not (self.ranked and version in self.retried_versions)


class SeatedBot(NamedTuple):
    """A seated bot is a version at a table, with its build and a function that creates its seat."""

    version: str
    built: BuiltBot
    new_seat: Callable[[], ProcessSeat]


PlayFunction = Callable[[Sequence[ProcessSeat], TableOptions], TableResult]


def play_with_reuse(bots: Sequence[SeatedBot], reuse: ReuseOptions | None, play: PlayFunction) -> TableResult:
    """Play a table, and keep the processes that may be reused. If a fault is in doubt, play the table once more."""
    if reuse is None:
        with _open_seats(bots) as seats:
            return play(seats, TableOptions())
    options = TableOptions(
        seats_to_keep={seat_index for seat_index, bot in enumerate(bots) if reuse.may_keep(bot.version, bot.built)},
        all_reusable=reuse.all_reusable,
        in_flight=not reuse.ranked and reuse.retried_versions.isdisjoint(bot.version for bot in bots),
        void_faults_from_reuse=reuse.ranked,
    )
    try:
        return _play_attempt(bots, reuse, options, play, fresh_processes=False)
    except FaultInDoubt as failure:
        doubt = failure.doubt
    # Every process is fresh, because those of the first attempt have seen the deals.
    options = replace(options, in_flight=False, seats_to_keep={*options.seats_to_keep} - {doubt.seat})
    result = _play_attempt(bots, reuse, options, play, fresh_processes=True)
    result = replace(result, doubt=doubt)
    if not result.doubt_was_confirmed:
        game = next(game for game in result.games if game.id == doubt.game)
        player = game.lineup.index(doubt.seat)
        remark = (
            f"[At a first attempt, which does not count, it faulted ({doubt.kind}) with several games under way. "
            f"{doubt.detail}]"
        )
        game.logs[player] = with_remark(remark, game.logs[player])
    return result


def keep_admission_process(seat: ProcessSeat, version: str, built: BuiltBot, reuse: ReuseOptions | None) -> None:
    """Keep the process that was started at admission for the bot's first table, if it may be reused."""
    if reuse and reuse.may_keep(version, built) and (reuse.all_reusable or seat.promises.reusable):
        process = seat.release_process()
        if process:
            IDLE_PROCESSES.keep(reuse.run_id, reuse.key_of(version), built, process)


def _play_attempt(
    bots: Sequence[SeatedBot], reuse: ReuseOptions, options: TableOptions, play: PlayFunction, fresh_processes: bool
) -> TableResult:
    with _open_seats(bots) as seats:
        if not fresh_processes:
            for seat_index in options.seats_to_keep:
                bot = bots[seat_index]
                if process := IDLE_PROCESSES.take(reuse.run_id, reuse.key_of(bot.version), bot.built):
                    seats[seat_index].adopt(process)
        result = play(seats, options)
        for bot, seat in zip(bots, seats, strict=True):
            if process := seat.release_process():
                IDLE_PROCESSES.keep(reuse.run_id, reuse.key_of(bot.version), bot.built, process)
        return result


@contextmanager
def _open_seats(bots: Sequence[SeatedBot]) -> Iterator[list[ProcessSeat]]:
    seats = [bot.new_seat() for bot in bots]
    with ExitStack() as cleanup:
        for seat in seats:
            cleanup.callback(seat.close)
        yield seats

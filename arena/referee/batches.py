"""Plays several games of a table at once, so that a bot answers many turns each time that it is woken."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from arena.common.types import Json
from arena.games.interface import Game
from arena.referee.faults import BotFault, Doubt, FaultInDoubt
from arena.referee.game import Match, PlayedGame
from arena.referee.process import BotProcess, Question
from arena.referee.process_seat import ProcessSeat
from arena.referee.results import Lineup
from arena.referee.timing import BankHistory, Timing
from arena.sandbox.output import Log


class SeatedGame(NamedTuple):
    played: PlayedGame
    logs: list[Log]
    banks: list[BankHistory]
    """Both by player."""


def play_in_flight(
    game: Game, seats: Sequence[ProcessSeat], secret: int, lineups: Mapping[int, Lineup], at_once: int
) -> list[SeatedGame]:
    """Every seat has a process that said `parallel`. Any fault raises FaultInDoubt."""
    desks = [_Desk(number, seat) for number, seat in enumerate(seats)]
    finished: dict[int, SeatedGame] = {}
    flights: Iterator[_Flight] = (
        _Flight(game, [desks[bot] for bot in lineup], secret, game_id, finished) for game_id, lineup in lineups.items()
    )
    started = 0
    while len(finished) < len(lineups):
        for flight in islice(flights, at_once - started + len(finished)):
            started += 1
            flight.go_on()
        max(desks, key=_Desk.load).answer()
    for bot, log in zip(lineups[max(lineups)], finished[max(lineups)].logs, strict=True):
        seats[bot].log_to(log)
    return [finished[game_id] for game_id in lineups]


class _Desk:
    """The games that are waiting for one process."""

    def __init__(self, number: int, seat: ProcessSeat) -> None:
        assert seat.process is not None
        self.process: BotProcess = seat.process
        self.timing: Timing = seat.timing
        self.questions: list[Question] = []
        self.flights: list[_Flight] = []
        self._number = number
        self._start_up_log: Log | None = seat.log
        self._unsorted = Log()
        seat.log_to(self._unsorted)

    def new_log(self) -> Log:
        log, self._start_up_log = self._start_up_log or Log(), None
        return log

    def load(self) -> int:
        return len(self.questions)

    def answer(self) -> None:
        questions, flights, self.questions, self.flights = self.questions, self.flights, [], []
        if not questions:
            return
        try:
            if self.process.prints:
                choices = [
                    flight.lane_at(self).turn(*each[1:]) for flight, each in zip(flights, questions, strict=True)
                ]
            else:
                choices = self._ask_together(questions, flights)
        except BotFault as fault:
            raise FaultInDoubt(Doubt(self._number, flights[0].id, fault.kind, fault.detail)) from None
        for flight, choice in zip(flights, choices, strict=True):
            flight.choose(choice)
            flight.go_on()

    def _ask_together(self, questions: Sequence[Question], flights: Sequence["_Flight"]) -> list[int]:
        self.process.channel.output.log = self._unsorted
        choices = self.process.ask_together(questions)
        if not self._unsorted.is_empty:
            self.process.prints = True
            games = ", ".join(str(flight.id) for flight in flights)
            heading = f"[printed while it answered games {games} at once]\n" if len(flights) > 1 else ""
            flights[0].lane_at(self).log.write(f"{heading}{self._unsorted.take()}\n".encode())
        return choices


class _Lane:
    """A seat in one of the games that its process has under way."""

    def __init__(self, desk: _Desk) -> None:
        self.desk, self.log = desk, desk.new_log()

    def game_start(self, you: int, players: int, seed: int) -> None:
        self.part = self.desk.process.start_game(you, players, seed, self.desk.timing)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """Asked by itself, so that each line that it prints lands in this game's log."""
        self.desk.process.channel.output.log = self.log
        return self.desk.process.ask(self.part, view, events, legal)

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self.desk.process.end_game(self.part, places, events)


class _Flight:
    """A game under way. When it is over, it adds itself to `finished`."""

    def __init__(
        self, game: Game, desks: Sequence[_Desk], secret: int, game_id: int, finished: dict[int, SeatedGame]
    ) -> None:
        self.id, self._finished = game_id, finished
        self._lanes = [_Lane(desk) for desk in desks]
        self._match = Match(game, self._lanes, secret, game_id)
        self._decisions = self._match.decisions(only_to_send=True)
        self.choose = self._match.choices.append

    def go_on(self) -> None:
        """To its next decision, which it puts on that player's desk."""
        for player, view, events, legal in self._decisions:
            lane = self._lanes[player]
            lane.desk.questions.append((lane.part, view, events, legal))
            lane.desk.flights.append(self)
            return
        logs, banks = [lane.log for lane in self._lanes], [lane.part.bank_history for lane in self._lanes]
        self._finished[self.id] = SeatedGame(self._match.finish(), logs, banks)

    def lane_at(self, desk: _Desk) -> _Lane:
        return next(lane for lane in self._lanes if lane.desk is desk)

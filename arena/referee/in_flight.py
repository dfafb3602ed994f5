"""Play several games of a table at once, so that a bot answers many turns each time that it is woken.

Games that are under way at the same time are said to be "in flight".
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from itertools import islice
from typing import NamedTuple

from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.games.interface import Game
from arena.referee.faults import BotFault, DoubtfulFault, FaultInDoubt
from arena.referee.game import GameInProgress, PlayedGame
from arena.referee.logs import follow_moves
from arena.referee.process import BotProcess, PendingTurn
from arena.referee.process_seat import ProcessSeat
from arena.referee.results import Lineup
from arena.referee.timing import BankHistory, Timing
from arena.sandbox.output import Log


class GameWithLogs(NamedTuple):
    """This is a finished game, with the log and the bank history of each player."""

    played: PlayedGame
    logs: list[Log]
    banks: list[BankHistory]


def play_in_flight(
    game: Game,
    seats: Sequence[ProcessSeat],
    game_seeds: Mapping[int, GameSeeds],
    lineups: Mapping[int, Lineup],
    at_once: int,
) -> list[GameWithLogs]:
    """Play a table's games, up to `at_once` at a time. Raise FaultInDoubt at any fault.

    Every seat must have a process that said `parallel` in its reply to hello.
    """
    queues = [_TurnQueue(seat_number, seat) for seat_number, seat in enumerate(seats)]
    finished: dict[int, GameWithLogs] = {}
    new_games: Iterator[_InFlightGame] = (
        _InFlightGame(game, [queues[bot] for bot in lineup], game_seeds[game_id], game_id, finished)
        for game_id, lineup in lineups.items()
    )
    started = 0
    while len(finished) < len(lineups):
        under_way = started - len(finished)
        for new_game in islice(new_games, at_once - under_way):
            started += 1
            new_game.advance()
        max(queues, key=_TurnQueue.length).play_turns()
    last_id = max(lineups)
    for bot, log in zip(lineups[last_id], finished[last_id].logs, strict=True):
        seats[bot].log_to(log)
    return [finished[game_id] for game_id in lineups]


class _TurnQueue:
    """A turn queue holds the turns that are waiting for one process, and the games that they belong to."""

    def __init__(self, seat_number: int, seat: ProcessSeat) -> None:
        assert seat.process is not None
        self.process: BotProcess = seat.process
        self.timing: Timing = seat.timing
        self.turns: list[PendingTurn] = []
        self.games: list[_InFlightGame] = []
        self._seat_number = seat_number
        self._start_up_log: Log | None = seat.log
        self._batch_log = Log()
        """What the bot prints during a batch goes here, because it cannot be traced to one game."""
        seat.log_to(self._batch_log)

    def new_log(self) -> Log:
        """Return the log for a new game. The first game's log also holds what the bot printed at start-up."""
        log = self._start_up_log or Log()
        self._start_up_log = None
        return log

    def length(self) -> int:
        return len(self.turns)

    def play_turns(self) -> None:
        """Ask the process for every waiting turn, and advance each of those games to its next decision."""
        turns, games = self.turns, self.games
        self.turns, self.games = [], []
        if not turns:
            return
        try:
            if self.process.prints_in_flight:
                choices = [
                    game.seat_for(self).turn(view, events, legal)
                    for game, (_, view, events, legal) in zip(games, turns, strict=True)
                ]
            else:
                choices = self._ask_batch(turns, games)
        except BotFault as fault:
            raise FaultInDoubt(DoubtfulFault(self._seat_number, games[0].id, fault.kind, fault.detail)) from None
        for game, choice in zip(games, choices, strict=True):
            game.choose(choice)
            game.advance()

    def _ask_batch(self, turns: Sequence[PendingTurn], games: Sequence["_InFlightGame"]) -> list[int]:
        """Send the turns in one message. If the bot prints anything, its later turns are sent one at a time."""
        self.process.channel.output.log = self._batch_log
        choices = self.process.ask_batch(turns)
        if not self._batch_log.is_empty:
            self.process.prints_in_flight = True
            game_ids = ", ".join(str(game.id) for game in games)
            heading = f"[printed while it answered games {game_ids} at once]\n" if len(games) > 1 else ""
            log = games[0].seat_for(self).log
            with log.between_turns() if heading else nullcontext():
                log.write(f"{heading}{self._batch_log.take()}\n".encode())
        return choices


class _InFlightSeat:
    """This is a process's seat in one of the games that it has under way."""

    def __init__(self, queue: _TurnQueue) -> None:
        self.queue = queue
        self.log = queue.new_log()

    def game_start(self, you: int, players: int, seed: int) -> None:
        self.timer = self.queue.process.start_game(you, players, seed, self.queue.timing)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        """Ask for this turn alone, so that everything that the bot prints goes to this game's log."""
        self.queue.process.channel.output.log = self.log
        return self.queue.process.ask(self.timer, view, events, legal)

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self.queue.process.end_game(self.timer, places, events)


class _InFlightGame:
    """This is one of the games that are under way. When it is over, it adds itself to `finished`."""

    def __init__(
        self,
        game: Game,
        queues: Sequence[_TurnQueue],
        seeds: GameSeeds,
        game_id: int,
        finished: dict[int, GameWithLogs],
    ) -> None:
        self.id = game_id
        self._finished = finished
        self._seats = [_InFlightSeat(queue) for queue in queues]
        self._game = GameInProgress(game, self._seats, seeds)
        follow_moves({player: seat.log for player, seat in enumerate(self._seats)}, self._game.state)
        self._decisions = self._game.decisions(only_to_send=True)
        self.choose = self._game.choices.append

    def advance(self) -> None:
        """Play on to the next decision and add it to that player's queue, or finish the game if there is none."""
        for player, view, events, legal in self._decisions:
            seat = self._seats[player]
            seat.queue.turns.append((seat.timer, view, events, legal))
            seat.queue.games.append(self)
            return
        logs = [seat.log for seat in self._seats]
        banks = [seat.timer.bank_history for seat in self._seats]
        self._finished[self.id] = GameWithLogs(self._game.finish(), logs, banks)

    def seat_for(self, queue: _TurnQueue) -> _InFlightSeat:
        return next(seat for seat in self._seats if seat.queue is queue)

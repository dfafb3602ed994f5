"""Play a saved game on from where it stopped, up to the next turn of a person."""

import time
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple, cast

from arena.common.limits import Limits
from arena.common.types import Json
from arena.games.interface import Game
from arena.practice.opponents import BuiltinSeat, Opponents, hint_bot
from arena.practice.saved_game import PERSON, Ending, SavedGame
from arena.referee.faults import BotFault, FaultKind
from arena.referee.game import Decision, GameInProgress, Seat
from arena.referee.logs import follow_moves
from arena.referee.process_seat import ProcessSeat
from arena.sdk.builtin import PREFIX

_SECONDS_PER_ADVANCE = 0.3
"""After this long, the bots' moves so far are shown, and the next request plays on."""


class PersonTurn(NamedTuple):
    number: int
    """People have made this many moves before. A count of all moves would show which bots had a choice."""
    player: int
    view: Json
    legal: Sequence[Json]


class LiveGame:
    """A live game adds its moves, its faults and its ending to the saved game. The caller must close it."""

    def __init__(self, game: Game, saved: SavedGame, opponents: Opponents, limits: Limits) -> None:
        self.saved = saved
        self.turn: PersonTurn | None = None
        self._people_moves = 0
        self._processes: dict[int, ProcessSeat] = {}
        seats: list[Seat] = []
        for number, player in enumerate(saved.players):
            if player.bot == PERSON:  # A person's seat is there to give hints.
                seats.append(BuiltinSeat(PREFIX + (hint_bot(game) or "random"), game, limits))
            elif new_seat := opponents[player.bot].new_seat:
                self._processes[number] = new_seat()
                seats.append(self._processes[number])
            else:
                seats.append(BuiltinSeat(player.bot, game, limits))
        try:
            self._game = GameInProgress(game, seats, saved.seeds)
            follow_moves({player: seat.log for player, seat in self._processes.items()}, self._game.state)
            self._decisions = self._game.decisions(only_to_send=False, always_asked=saved.people)
            for move, decision in zip(saved.moves, self._decisions, strict=False):
                self._repeat(decision, move)
        except BaseException:
            self.close()
            raise

    @property
    def events(self) -> list[Json]:
        return self._game.state.events

    def advance(self) -> None:
        """Let the bots play until a person has to decide, the game is over, or a moment has passed."""
        deadline = time.monotonic() + _SECONDS_PER_ADVANCE
        while not (self.turn or self.saved.ending) and time.monotonic() < deadline:
            decision = next(self._decisions, None)
            if decision is None:
                self._finish()
                break
            player, view, events, legal = decision
            if player in self.saved.people:
                self._hint_seat(player).observe(events)
                self.turn = PersonTurn(self._people_moves, player, view, legal)
            else:
                self._play(player, legal, self._game.ask(decision))
        self.saved.faults = list(self._game.faults.values())

    def choose(self, choice: int) -> None:
        """Make the move of the person whose turn it is."""
        assert self.turn is not None
        self._play(self.turn.player, self.turn.legal, choice)
        self.saved.has_begun = True
        self.turn = None

    def hint(self) -> int:
        assert self.turn is not None
        _, player, view, legal = self.turn
        # The bot gets a copy, because it may change the view that the person is shown.
        return self._hint_seat(player).choose(deepcopy(view), legal) if len(legal) > 1 else 0

    def close(self) -> None:
        for seat in self._processes.values():
            seat.close()

    def _repeat(self, decision: Decision, move: int) -> None:
        """Make a saved move again. A bot's process is still asked, because it may keep notes from turn to turn."""
        player, _, events, legal = decision
        game = self._game
        for fault in self.saved.faults:
            if fault.player == player and fault.decision <= len(game.choices) and player not in game.faults:
                game.forfeit(player, BotFault(cast(FaultKind, fault.kind), fault.detail), fault.event)
        if isinstance(seat := game.seats[player], BuiltinSeat):
            seat.observe(events)
        else:
            game.ask(decision)
        self._answer(player, legal, move)

    def _play(self, player: int, legal: Sequence[Json], move: int) -> None:
        self._answer(player, legal, move)
        self.saved.moves.append(move)

    def _answer(self, player: int, legal: Sequence[Json], move: int) -> None:
        self._people_moves += player in self.saved.people
        if len(legal) > 1:
            self._game.choices.append(move)

    def _hint_seat(self, player: int) -> BuiltinSeat:
        seat = self._game.seats[player]
        assert isinstance(seat, BuiltinSeat)
        return seat

    def _finish(self) -> None:
        played = self._game.finish()
        logs = {}
        for player, seat in self._processes.items():
            seat.finish()
            logs[player] = seat.take_parts(seat.log)
        self.saved.ending = Ending(played.events, played.places, played.choices, logs)

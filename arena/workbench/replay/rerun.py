"""Send the exact messages of a stored game to a bot, and record where it chooses differently."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache

from arena.common.types import Json
from arena.games.interface import Game, State
from arena.referee.faults import BotFault
from arena.referee.game import Seat, play_game
from arena.referee.logs import follow_moves
from arena.referee.process_seat import ProcessSeat
from arena.referee.recording import Recording
from arena.referee.replay_seat import ReplaySeat
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.sandbox.output import LogPart
from arena.workbench.replay.process_history import Seating


@dataclass(frozen=True)
class ChangedChoice:
    event: int
    """This is the number of events that came before the choice."""
    stored_action: Json
    new_action: Json


@dataclass
class RerunResult:
    """A rerun result says what a bot did when it was sent one stored game."""

    turns: int = 0
    changed_choices: list[ChangedChoice] = field(default_factory=list)
    fault: BotFault | None = None
    fault_event: int = 0
    log: list[LogPart] = field(default_factory=list)
    game_id: int = 0
    """This is the game that the result describes. It is an earlier one than was asked for if the bot faulted there."""
    player: int = 0
    """This is the bot's player number in that game."""


def rerun_games(store: StoreReader, games: Sequence[Seating], game: Game, seat: ProcessSeat) -> RerunResult:
    """Send the games to one process in order. Return the result of the last game, or of the first with a fault."""
    load_recording = lru_cache(maxsize=1)(store.recording)
    with closing(seat):
        for stored, player in games:
            result = _rerun_game(store, stored, load_recording(stored.table), player, game, seat)
            if stored is games[-1].game:
                seat.finish()
            result.log = seat.take_parts(seat.log_to(seat.log))
            if result.fault:
                break
    return result


def _rerun_game(
    store: StoreReader, stored: StoredGame, recording: Recording, player: int, game: Game, seat: ProcessSeat
) -> RerunResult:
    index = stored.id - stored.table
    script = ReplaySeat(recording.choices(index), stored.id)
    seats: list[Seat] = [script] * len(stored.bots)
    banks = {0: store.settings.limits.bank_ms, **dict(store.bank_history(stored, player))}
    shadow = _ShadowSeat(seat, script, stored, player, banks)
    seats[player] = shadow
    played = play_game(game, seats, store.game_seeds(stored.table)[stored.id], watch=shadow.watch)
    script.require_same_events(played, recording.events(index))
    return shadow.result


class _ShadowSeat:
    """This seat asks the bot at each of the stored player's turns, but plays the stored player's choice."""

    def __init__(
        self, seat: ProcessSeat, script: ReplaySeat, stored: StoredGame, player: int, banks: dict[int, int]
    ) -> None:
        """`banks` maps a number of turns to the milliseconds then left in the time bank. It lists only the changes."""
        self.result = RerunResult(game_id=stored.id, player=player)
        self._banks = banks
        self._bank_ms = 0
        self._seat = seat
        self._script = script
        self._places = stored.places
        self._forfeited_at = next((fault.decision for fault in stored.faults if fault.player == player), None)
        self._bot_is_active = True

    def watch(self, state: State) -> None:
        self._state = state
        follow_moves({self.result.player: self._seat.log}, state)

    def game_start(self, you: int, players: int, seed: int) -> None:
        try:
            self._seat.game_start(you, players, seed)
        except BotFault as fault:
            self.result.fault = fault
            self._bot_is_active = False

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        # The stored player was sent nothing after the turn that it forfeited.
        forfeited = self._forfeited_at is not None and self._script.choices_made >= self._forfeited_at
        stored_choice = self._script.turn(view, events, legal)
        if self._bot_is_active:
            self._bank_ms = self._banks.get(self.result.turns, self._bank_ms)
            self._seat.timer.bank_ms = self._bank_ms
            self.result.turns += 1
            event = len(self._state.events)
            try:
                new_choice = self._seat.turn(view, events, legal)
            except BotFault as fault:
                self.result.fault = fault
                self.result.fault_event = event
            else:
                if new_choice != stored_choice and not forfeited:
                    self.result.changed_choices.append(ChangedChoice(event, legal[stored_choice], legal[new_choice]))
            self._bot_is_active = not (forfeited or self.result.fault)
        return stored_choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        if self._bot_is_active:
            self._seat.game_end(self._places, events)

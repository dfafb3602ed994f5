"""Feeds a stored game's exact messages to a bot, and notes where it now chooses otherwise."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache

from arena.common.types import Json
from arena.games.interface import Game, State
from arena.referee.faults import BotFault
from arena.referee.game import Seat, play_game
from arena.referee.process_seat import ProcessSeat
from arena.referee.recording import Recording
from arena.referee.script import Script
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.workbench.replay.process_history import Seating


@dataclass(frozen=True)
class Difference:
    event: int
    then: Json
    now: Json


@dataclass
class Rerun:
    turns: int = 0
    differences: list[Difference] = field(default_factory=list)
    fault: BotFault | None = None
    fault_event: int = 0
    output: str = ""
    game_id: int = 0
    player: int = 0
    """The game that this is about, and the bot's part in it: an earlier game, if it failed on the way."""


def rerun(store: StoreReader, games: Sequence[Seating], game: Game, seat: ProcessSeat) -> Rerun:
    """Of the last of these games, which one process is fed in turn, or of the one in which it faults."""
    recording_of = lru_cache(maxsize=1)(store.recording)
    with closing(seat):
        for stored, player in games:
            outcome = _rerun_one(store, stored, recording_of(stored.table), player, game, seat)
            if stored is games[-1].game:
                seat.finish()
            outcome.output = seat.take_log()
            if outcome.fault:
                break
    return outcome


def _rerun_one(
    store: StoreReader, stored: StoredGame, recording: Recording, player: int, game: Game, seat: ProcessSeat
) -> Rerun:
    index = stored.id - stored.table
    script = Script(recording.choices(index), stored.id)
    seats: list[Seat] = [script] * len(stored.bots)
    banks = {0: store.settings.limits.bank_ms, **dict(store.bank_history(stored, player))}
    seats[player] = shadow = _Shadow(seat, script, stored, player, banks)
    played = play_game(game, seats, int(store.settings.seed), stored.id, watch=shadow.watch)
    script.require_same(played, recording.events(index))
    return shadow.outcome


class _Shadow:
    """Asks the bot what the stored player was asked, but plays what the stored player played."""

    def __init__(
        self, seat: ProcessSeat, script: Script, stored: StoredGame, player: int, banks: dict[int, int]
    ) -> None:
        """`banks` says what was left of the time bank after so many turns, wherever that changed."""
        self.outcome = Rerun(game_id=stored.id, player=player)
        self._banks, self._bank_ms = banks, 0
        self._seat, self._script, self._places = seat, script, stored.places
        self._forfeited_at = next((fault.decision for fault in stored.faults if fault.player == player), None)
        self._listening = True

    def watch(self, state: State) -> None:
        self._state = state

    def game_start(self, you: int, players: int, seed: int) -> None:
        try:
            self._seat.game_start(you, players, seed)
        except BotFault as fault:
            self.outcome.fault, self._listening = fault, False

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        # The stored player heard nothing after the turn that it forfeited.
        forfeited = self._forfeited_at is not None and self._script.made >= self._forfeited_at
        then = self._script.turn(view, events, legal)
        if self._listening:
            self._seat.part.bank_ms = self._bank_ms = self._banks.get(self.outcome.turns, self._bank_ms)
            self.outcome.turns += 1
            event = len(self._state.events)
            try:
                now = self._seat.turn(view, events, legal)
            except BotFault as fault:
                self.outcome.fault, self.outcome.fault_event = fault, event
            else:
                if now != then and not forfeited:
                    self.outcome.differences.append(Difference(event, legal[then], legal[now]))
            self._listening = not (forfeited or self.outcome.fault)
        return then

    def game_end(self, places: list[int], events: list[Json]) -> None:
        if self._listening:
            self._seat.game_end(self._places, events)

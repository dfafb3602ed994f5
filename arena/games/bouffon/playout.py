"""Define the state that `imagine` returns, whose views a bot can play from."""

from __future__ import annotations

from functools import cached_property
from random import Random

from arena.games.bouffon.rules import JOKER
from arena.games.bouffon.state import BouffonState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Self

    from arena.games.bouffon.view import View

    Events = tuple[dict[str, Any], ...]


class AttributeDict(dict[str, "Any"]):
    """This is a real dict, whose keys can also be read as attributes."""

    def __init__(self, fields: dict[str, Any], **other_attributes: Any) -> None:
        super().__init__(fields)
        self.__dict__ = fields | other_attributes


class PlayoutView(AttributeDict):
    """This is the protocol's view as a dict, with all the attributes of a `View`."""

    _rng_seed: bytes

    @cached_property
    def rng(self) -> Random:
        # Seeding takes longer than building the rest of the view, and most bots never need it.
        return Random(self._rng_seed)


class RealRound:
    """This holds what happened in the real round before a playout began. All copies of the playout share it."""

    def __init__(self, view: View, hands: Sequence[tuple[int, ...]]) -> None:
        self.number = view.round
        # A view that does not come from a referee may have no clock.
        self.time_ms: int = getattr(view, "time_ms", 0)
        self.bank_ms: int = getattr(view, "bank_ms", 0)
        self._you = view.you
        self._joker_top = view.rules.joker_top
        self._hands = tuple(hands)
        self._events_by_player = {view.you: view.round_events}

    def events_for(self, player: int) -> Events:
        if player not in self._events_by_player:
            self._events_by_player[player] = self._rewrite_for(player)
        return self._events_by_player[player]

    def _rewrite_for(self, player: int) -> Events:
        """Hide the real player's cards, and invent a deal and draws that lead to this player's imagined hand."""
        hand = [*self._hands[player]]
        events = []
        for event in reversed(self._events_by_player[self._you]):
            kind = event["type"]
            if kind == "play" and event["player"] == player:
                hand += event["cards"]
            elif kind == "draw":
                card = None
                if event["player"] == player and hand:
                    # The player could not beat the top play before the draw, so the highest card fits best.
                    card = max(hand, key=lambda held: self._joker_top if held == JOKER else held)
                    hand.remove(card)
                event = {**event, "card": card}
            elif kind == "deal":
                hands = [sorted(hand) if other == player else None for other in range(len(self._hands))]
                event = {**event, "hands": hands}
            events.append(event)
        return tuple(reversed(events))


class PlayoutState(BouffonState):
    """This state continues a real game from one player's view. It does no extra work until a view is asked for."""

    __slots__ = ("_real_round", "_turns")

    def __init__(self, view: View, hands: Sequence[Sequence[int]], seed: bytes) -> None:
        super().__init__(view.rules, len(hands), seed)
        self.hands = [tuple(sorted(hand)) for hand in hands]
        self._real_round = RealRound(view, self.hands)
        self._turns: dict[int, tuple[int | None, int]] = {}
        """For each player, this has the number of events at the last two turns on which their view was taken."""

    def copy(self) -> Self:
        clone = super().copy()
        clone._real_round = self._real_round
        clone._turns = self._turns.copy()
        return clone

    def view(self, player: int) -> Any:
        """Return what this player sees. The result serves both as the protocol's dict and as a `View`."""
        fields = super().view(player)
        for key in ("top", "trick", "moves"):
            if fields[key] is not None:
                fields[key] = AttributeDict(fields[key])
        return PlayoutView(
            fields,
            rules=self.rules,
            events=self._new_events(player),
            round_events=self._round_events(player),
            time_ms=self._real_round.time_ms,
            bank_ms=self._real_round.bank_ms,
            _rng_seed=b"%b:view:%d:%d" % (self._seed, player, len(self.events)),
        )

    def _new_events(self, player: int) -> list[dict[str, Any]]:
        """Return the events since the player's last turn.

        As in a real game, a turn counts only if the bot was asked, so a bot misses nothing when an action is applied
        for it. A bot joins a playout in mid-round, so its first turn has the whole round.
        """
        now = len(self.events)
        previous, latest = self._turns.get(player, (None, None))
        start = previous if latest == now else latest
        if player == self.player:
            self._turns[player] = start, now
        if start is None:
            return [*self._real_round.events_for(player), *self.events_for(player, 0)]
        return self.events_for(player, start)

    def _round_events(self, player: int) -> Events:
        if self.round == self._real_round.number:
            earlier = self._real_round.events_for(player)
            return (*earlier, *self.events_for(player, 0)) if earlier else ()
        deal = next(index for index in reversed(self._private_indexes[player]) if self.events[index]["type"] == "deal")
        return tuple(self.events_for(player, deal))

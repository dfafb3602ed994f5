"""A game in progress: deals, tricks and macarons. docs/reference/rules.md gives the rules in words."""

from __future__ import annotations

from bisect import bisect

from arena.games.bouffon.actions import DRAW, PASS, SWAPS, Action, answers, leads
from arena.games.bouffon.board import Moves
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import JOKER, Rules
from arena.games.bouffon.visibility import seen_by
from arena.games.interface import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ONLY_PASS = (PASS,)
_PASS_OR_DRAW = (PASS, DRAW)


class BouffonState(State):
    """The whole table, hidden cards included. Lists are by player unless they list players."""

    __slots__ = (
        "_offered", "_public_events", "_seed", "_witnessed", "drawn", "events", "finished", "hands", "leader", "moves",
        "order", "pile", "player", "round", "rules", "to_act", "tokens", "top", "top_player", "trick_cards",
        "trick_number",
    )  # fmt: skip

    def __init__(self, rules: Rules, players: int, seed: bytes) -> None:
        """A table before its first deal."""
        self.rules = rules
        self._seed = seed
        self.round = 0
        self.order = list(range(players))
        self.tokens = [0] * players
        self.hands: list[tuple[int, ...]] = [()] * players
        self.pile = Pile(seed, 0, rules.deck)
        self.finished: list[int] = []
        """The players who have their macaron, in its order."""
        self.player: int | None = None
        self.trick_number = 0
        self.leader = 0
        self.trick_cards: list[int] = []
        self.to_act: list[int] = []
        self.top: Action | None = None
        self.top_player = 0
        self.drawn = False
        self.moves: Moves | None = None
        """None while cards are being played."""
        self._offered: tuple[Action, ...] = ()
        """What `legal` last gave for this decision, so that `apply` need not work it out again."""
        self.events = []
        # Kept beside `events` so that a player's share is a slice with a few patches, not a filter over every event.
        self._public_events: list[dict[str, Any]] = []
        self._witnessed: list[list[int]] = [[] for _ in range(players)]

    def legal(self) -> tuple[Action, ...]:
        player, top, rules = self.player, self.top, self.rules
        legal: tuple[Action, ...]
        if player is None:
            legal = ()
        elif self.moves is not None:
            legal = tuple(SWAPS[other] for other in self.moves.swap_partners(player))
        elif top is None:
            legal = leads(self.hands[player], rules.joker_top)
        else:
            hand = self.hands[player]
            legal = answers(hand[bisect(hand, top.value) :], hand.count(JOKER), top.size, top.value, rules.joker_top)
            if not legal:
                legal = _ONLY_PASS if self.drawn or not (self.pile.shuffled or self.pile.bottom) else _PASS_OR_DRAW
            elif self.drawn or not rules.must_beat:
                legal = (*legal, PASS)
        self._offered = legal
        return legal

    def apply(self, action: Action) -> None:
        player = self.player
        if player is None:
            raise ValueError("The game is over: no action is legal.")
        legal = self._offered or self.legal()
        try:
            action = legal[legal.index(action)]
        except ValueError:
            raise ValueError(f"{action!r} is not legal for player {player}. Pass one of state.legal().") from None
        self._offered = ()
        if action is DRAW:
            self._draw(player)
            return
        event = action._events[player]
        self.events.append(event)
        self._public_events.append(event)
        self.drawn = False
        if action.size:
            self._play(player, action)
            if self.top is None:  # That play ended the round.
                return
        elif action is not PASS:
            tokens = self.tokens
            tokens[player], tokens[action.target] = tokens[action.target], tokens[player]
            self._move_tokens()
            return
        if self.to_act:
            self.player = self.to_act.pop(0)
        else:
            self._end_trick()

    def view(self, player: int) -> dict[str, Any]:
        top, moves = self.top, self.moves
        trick: dict[str, Any] | None = None
        if moves is None:
            trick = {
                "number": self.trick_number,
                "leader": self.leader,
                "cards": sorted(self.trick_cards),
                "to_act": self.to_act[:],
            }
            if self.rules.returned_cards == "bottom":
                trick["sequence"] = self.trick_cards[:]
        return {
            "you": player,
            "phase": "cards" if moves is None else "board",
            "round": self.round,
            "hand": [*self.hands[player]],
            "hand_sizes": [*map(len, self.hands)],
            "pile": len(self.pile.shuffled) + len(self.pile.bottom),
            "drawn": self.drawn,
            "top": None if top is None else {"player": self.top_player, "size": top.size, "value": top.value},
            "trick": trick,
            "order": self.order[:],
            "finished": self.finished[:],
            "tokens": self.tokens[:],
            "moves": None if moves is None else moves.to_wire(),
        }

    def events_for(self, player: int, start: int) -> list[dict[str, Any]]:
        seen = self._public_events[start:]
        for index in reversed(self._witnessed[player]):
            if index < start:
                break
            seen[index - start] = seen_by(self.events[index], player)
        return seen

    def places(self) -> list[int]:
        if self.player is not None or self.moves is None:
            raise ValueError("The game is not over: there are no places yet.")
        return self.moves.places(self.tokens, self.finished)

    def copy(self) -> BouffonState:
        twin = BouffonState.__new__(BouffonState)
        twin.rules, twin._seed, twin.round, twin.player = self.rules, self._seed, self.round, self.player
        twin.order, twin.tokens, twin.finished = self.order[:], self.tokens[:], self.finished[:]
        twin.hands, twin.pile, twin.drawn = self.hands[:], self.pile.copy(), self.drawn
        twin.trick_number, twin.leader, twin.trick_cards = self.trick_number, self.leader, self.trick_cards[:]
        twin.to_act, twin.top, twin.top_player = self.to_act[:], self.top, self.top_player
        twin.moves, twin._offered = self.moves and self.moves.copy(), ()
        twin.events, twin._public_events = self.events[:], self._public_events[:]
        twin._witnessed = [indexes[:] for indexes in self._witnessed]
        return twin

    def deal(self) -> None:
        self.round += 1
        self.pile = Pile(self._seed, self.round, self.rules.deck)
        draw, cards = self.pile.draw, range(self.rules.hand_size)
        hands = [sorted([draw() for _ in cards]) for _ in self.order]
        self.hands = [*map(tuple, hands)]
        self.finished, self.moves = [], None
        for indexes in self._witnessed:
            indexes.append(len(self.events))
        self._tell(
            {"type": "deal", "round": self.round, "order": self.order[:], "tokens": self.tokens[:], "hands": hands}
        )
        self._start_trick(self.order[0])

    def _tell(self, event: dict[str, Any]) -> None:
        """Record an event in which nothing is hidden, or of which everyone is a witness."""
        self.events.append(event)
        self._public_events.append(event)

    def _holders_after(self, player: int) -> list[int]:
        order, hands = self.order, self.hands
        position = order.index(player)
        clockwise = order[position + 1 :] + order[:position]
        return [other for other in clockwise if hands[other]] if self.finished else clockwise

    def _start_trick(self, leader: int) -> None:
        self.trick_number += 1
        self.player = self.leader = leader
        self.to_act = self._holders_after(leader)

    def _draw(self, player: int) -> None:
        card, hand = self.pile.draw(), self.hands[player]
        at = bisect(hand, card)
        self.hands[player] = (*hand[:at], card, *hand[at:])
        self.drawn = True
        self._witnessed[player].append(len(self.events))
        self.events.append({"type": "draw", "player": player, "card": card})
        self._public_events.append({"type": "draw", "player": player, "card": None})

    def _play(self, player: int, action: Action) -> None:
        hand = [*self.hands[player]]
        for card in action.cards:
            hand.remove(card)
        self.hands[player] = tuple(hand)
        self.trick_cards += action.cards
        self.top, self.top_player = action, player
        if self.rules.trick == "until_all_pass":
            self.to_act = self._holders_after(player)
        if not hand:
            self.finished.append(player)
            self._tell({"type": "out", "player": player, "macaron": len(self.finished)})
            if len(self.finished) == len(self.order) - 1:
                self._gather_trick()
                self._end_round()

    def _gather_trick(self) -> None:
        pile = self.pile
        if self.rules.returned_cards == "bottom":
            pile.bottom += self.trick_cards
        else:
            pile.shuffled += sorted(self.trick_cards)  # Sorted, so that the view holds all that matters of a trick.
        self.trick_cards, self.top, self.top_player = [], None, 0

    def _end_trick(self) -> None:
        winner = self.top_player
        self._tell({"type": "trick_won", "player": winner})
        self._gather_trick()
        if self.trick_number >= self.rules.max_tricks:
            self._end_round()
        elif self.hands[winner]:
            self._start_trick(winner)
        else:
            holders = [player for player in self.order if self.hands[player]]
            self._start_trick(holders[0 if self.rules.orphan_lead == "first_position" else -1])

    def _end_round(self) -> None:
        holders = [player for player in self.order if self.hands[player]]
        self.finished += sorted(holders, key=lambda player: len(self.hands[player]))
        self._tell({"type": "round_end", "finished": self.finished[:]})
        self.trick_number, self.leader, self.to_act = 0, 0, []
        self.moves = Moves(to_move=self.finished, triggered=[], crossed=[], next_order=self.finished)
        self._move_tokens()

    def _move_tokens(self) -> None:
        moves = self.moves
        assert moves is not None
        self.player = moves.advance(self.tokens, self.rules, self.events)
        self._public_events += self.events[len(self._public_events) :]
        if self.player is not None:
            return
        if moves.crossed or self.round >= self.rules.max_rounds:
            self._tell({"type": "end", "tokens": self.tokens[:], "places": self.places()})
        else:
            self.order = moves.next_order
            self.deal()

"""Play a game of Le Bouffon du Roi: its deals, tricks and macarons. docs/reference/rules.md gives the rules."""

from __future__ import annotations

from bisect import bisect

from arena.games.bouffon.actions import DRAW, PASS, SWAPS, Action, beating_plays, leading_plays
from arena.games.bouffon.board import Moves
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import JOKER, Rules
from arena.games.bouffon.visibility import seen_by
from arena.games.interface import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

_ONLY_PASS = (PASS,)
_PASS_OR_DRAW = (PASS, DRAW)


class BouffonState(State):
    """The state is the whole table, including the hidden cards.

    A list has one item for each player, unless it is a list of players or of cards.
    """

    __slots__ = (
        "_cached_legal", "_private_indexes", "_public_events", "_seed", "drawn", "events", "finished", "hands",
        "leader", "moves", "order", "pile", "player", "round", "rules", "to_act", "tokens", "top", "top_player",
        "trick_cards", "trick_number",
    )  # fmt: skip

    def __init__(self, rules: Rules, players: int, seed: bytes) -> None:
        """Set up a table before its first deal."""
        self.rules = rules
        self._seed = seed
        self.round = 0
        self.order = list(range(players))
        self.tokens = [0] * players
        self.hands: list[tuple[int, ...]] = [()] * players
        self.pile = Pile(seed, 0, rules.deck)
        self.finished: list[int] = []
        """These players have run out of cards, in the order of their macarons."""
        self.player: int | None = None
        self.trick_number = 0
        self.leader = 0
        self.trick_cards: list[int] = []
        self.to_act: list[int] = []
        self.top: Action | None = None
        self.top_player = 0
        self.drawn = False
        self.moves: Moves | None = None
        """The board's moves are None while cards are being played."""
        self._cached_legal: tuple[Action, ...] = ()
        """This caches what `legal` returned for this decision, so that `apply` need not compute it again."""
        self.events = []
        # With these two lists, a player's events are a slice of the public events with a few replacements, which is
        # faster than filtering every event. The second has, for each player, the indexes of the events to replace.
        self._public_events: list[dict[str, Any]] = []
        self._private_indexes: list[list[int]] = [[] for _ in range(players)]

    def legal(self) -> tuple[Action, ...]:
        player = self.player
        top = self.top
        rules = self.rules
        legal: tuple[Action, ...]
        if player is None:
            legal = ()
        elif self.moves is not None:
            legal = tuple(SWAPS[other] for other in self.moves.swap_partners(player))
        elif top is None:
            legal = leading_plays(self.hands[player], rules.joker_top)
        else:
            hand = self.hands[player]
            legal = beating_plays(
                hand[bisect(hand, top.value) :], hand.count(JOKER), top.size, top.value, rules.joker_top
            )
            if not legal:
                legal = _ONLY_PASS if self.drawn or not (self.pile.shuffled or self.pile.bottom) else _PASS_OR_DRAW
            elif self.drawn or not rules.must_beat:
                legal = (*legal, PASS)
        self._cached_legal = legal
        return legal

    def apply(self, action: Action) -> None:
        player = self.player
        if player is None:
            raise ValueError("The game is over: no action is legal.")
        legal = self._cached_legal or self.legal()
        try:
            action = legal[legal.index(action)]
        except ValueError:
            raise ValueError(f"{action!r} is not legal for player {player}. Pass one of state.legal().") from None
        self._cached_legal = ()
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
        top = self.top
        moves = self.moves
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
        for index in reversed(self._private_indexes[player]):
            if index < start:
                break
            seen[index - start] = seen_by(self.events[index], player)
        return seen

    def places(self) -> list[int]:
        if self.player is not None or self.moves is None:
            raise ValueError("The game is not over: there are no places yet.")
        return self.moves.places(self.tokens, self.finished)

    def copy(self) -> Self:
        clone = object.__new__(type(self))
        clone.rules = self.rules
        clone._seed = self._seed
        clone.round = self.round
        clone.player = self.player
        clone.order = self.order[:]
        clone.tokens = self.tokens[:]
        clone.finished = self.finished[:]
        clone.hands = self.hands[:]
        clone.pile = self.pile.copy()
        clone.drawn = self.drawn
        clone.trick_number = self.trick_number
        clone.leader = self.leader
        clone.trick_cards = self.trick_cards[:]
        clone.to_act = self.to_act[:]
        clone.top = self.top
        clone.top_player = self.top_player
        clone.moves = None if self.moves is None else self.moves.copy()
        clone._cached_legal = ()
        clone.events = self.events[:]
        clone._public_events = self._public_events[:]
        clone._private_indexes = [indexes[:] for indexes in self._private_indexes]
        return clone

    def deal(self) -> None:
        self.round += 1
        self.pile = Pile(self._seed, self.round, self.rules.deck)
        draw = self.pile.draw
        cards = range(self.rules.hand_size)
        hands = [sorted([draw() for _ in cards]) for _ in self.order]
        self.hands = [*map(tuple, hands)]
        self.finished = []
        self.moves = None
        for indexes in self._private_indexes:
            indexes.append(len(self.events))
        self._record_event(
            {"type": "deal", "round": self.round, "order": self.order[:], "tokens": self.tokens[:], "hands": hands}
        )
        self._start_trick(self.order[0])

    def _record_event(self, event: dict[str, Any]) -> None:
        """Record an event that hides nothing, or whose index is in every player's `_private_indexes`."""
        self.events.append(event)
        self._public_events.append(event)

    def _holders_after(self, player: int) -> list[int]:
        """Return the other players who still hold cards, clockwise from this player."""
        order = self.order
        hands = self.hands
        position = order.index(player)
        clockwise = order[position + 1 :] + order[:position]
        return [other for other in clockwise if hands[other]] if self.finished else clockwise

    def _start_trick(self, leader: int) -> None:
        self.trick_number += 1
        self.player = self.leader = leader
        self.to_act = self._holders_after(leader)

    def _draw(self, player: int) -> None:
        card = self.pile.draw()
        hand = self.hands[player]
        index = bisect(hand, card)
        self.hands[player] = (*hand[:index], card, *hand[index:])
        self.drawn = True
        self._private_indexes[player].append(len(self.events))
        self.events.append({"type": "draw", "player": player, "card": card})
        self._public_events.append({"type": "draw", "player": player, "card": None})

    def _play(self, player: int, action: Action) -> None:
        hand = [*self.hands[player]]
        for card in action.cards:
            hand.remove(card)
        self.hands[player] = tuple(hand)
        self.trick_cards += action.cards
        self.top = action
        self.top_player = player
        if self.rules.trick == "until_all_pass":
            self.to_act = self._holders_after(player)
        if not hand:
            self.finished.append(player)
            self._record_event({"type": "out", "player": player, "macaron": len(self.finished)})
            if len(self.finished) == len(self.order) - 1:
                self._return_trick_to_pile()
                self._end_round()

    def _return_trick_to_pile(self) -> None:
        pile = self.pile
        if self.rules.returned_cards == "bottom":
            pile.bottom += self.trick_cards
        else:
            # The cards are sorted as in a view, so that the order in which they were played cannot affect later draws.
            pile.shuffled += sorted(self.trick_cards)
        self.trick_cards = []
        self.top = None
        self.top_player = 0

    def _end_trick(self) -> None:
        winner = self.top_player
        self._record_event({"type": "trick_won", "player": winner})
        self._return_trick_to_pile()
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
        self._record_event({"type": "round_end", "finished": self.finished[:]})
        self.trick_number = 0
        self.leader = 0
        self.to_act = []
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
            self._record_event({"type": "end", "tokens": self.tokens[:], "places": self.places()})
        else:
            self.order = moves.next_order
            self.deal()

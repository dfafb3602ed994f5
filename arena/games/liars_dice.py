"""Implement Liar's Dice, in which players bid on all the dice at the table while they see only their own.

See docs/reference/liars-dice.md. This file is also the example for a new game: a copy of it beside a league file plays
as `game: my_game.py`.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from random import Random
from typing import Any, ClassVar

from arena.games import Game, RuleError, State

Json = dict[str, Any]

WILD = 1


class LiarsDice(Game):
    name = "liars_dice"
    title = "Liar's Dice"
    version = 1
    defaults: ClassVar[Mapping[str, Any]] = {"dice": 3, "faces": 6, "wild_ones": True}

    def __init__(self, rules: Mapping[str, Any]) -> None:
        super().__init__(rules)
        for key, low, high in ("dice", 1, 6), ("faces", 2, 12):
            if type(self.rules[key]) is not int or not low <= self.rules[key] <= high:
                raise RuleError(f"{key} is {self.rules[key]!r}. Write a whole number from {low} to {high}.", key)
        if not isinstance(self.rules["wild_ones"], bool):
            raise RuleError(f"wild_ones is {self.rules['wild_ones']!r}. Write true or false.", "wild_ones")

    def start(self, players: int, seed: bytes) -> "LiarsDiceState":
        return LiarsDiceState(self.rules, players, seed)

    def seen_by(self, event: Json, player: int) -> Json:
        if event["type"] != "roll":
            return event
        return {**event, "dice": [dice if owner == player else None for owner, dice in enumerate(event["dice"])]}

    def how_to_play(self) -> list[tuple[str, str]]:
        dice = self.rules["dice"]
        faces = self.rules["faces"]
        wild = " Ones count as any face, and cannot be bid." if self.rules["wild_ones"] else ""
        return [
            ("The goal", f"Be the last to have dice. Each player starts with {dice}, of {faces} faces."),
            ("A round", "Everyone rolls, and sees only their own dice. Then each in turn raises or challenges."),
            ("A bid", f"3 x 2 claims that the table has at least three 2s. Raise the count, or else the face.{wild}"),
            ("A challenge", "All dice are shown. Whoever was wrong loses a die, and opens the next round."),
        ]

    def narrate(self, events: Sequence[Json], names: Sequence[str]) -> list[str]:
        return [_describe_event(event, names) for event in events]

    def show_view(self, view: Json, names: Sequence[str]) -> str:
        counts = ", ".join(f"{name} {count}" for name, count in zip(names, view["dice_counts"], strict=True))
        bid = view["bid"]
        bid_line = f"{names[bid['player']]} bid {_format_bid(bid)}." if bid else "You open the bidding."
        wild = " Ones are wild." if self.rules["wild_ones"] else ""
        return f"Dice left: {counts}.{wild}\n{bid_line}\nYour dice: {_format_dice(view['dice'])}"

    def show_action(self, action: Json, names: Sequence[str]) -> str:
        return f"bid {_format_bid(action)}" if action["type"] == "bid" else "challenge"


class LiarsDiceState(State):
    dice: list[list[int]]
    bid: Json | None

    def __init__(self, rules: Json, players: int, seed: bytes) -> None:
        self.rules = rules
        self.seed = seed
        self.round = 0
        self.dice_counts: list[int] = [rules["dice"]] * players
        self.knocked_out: list[int] = []
        self.events = []
        self._roll(opener=0)

    def legal(self) -> list[Json]:
        to_beat = (self.bid["count"], self.bid["face"]) if self.bid else (0, 0)
        lowest_face = WILD + 1 if self.rules["wild_ones"] else 1
        faces = range(lowest_face, self.rules["faces"] + 1)
        bids: list[Json] = [
            {"type": "bid", "count": count, "face": face}
            for count in range(1, sum(self.dice_counts) + 1)
            for face in faces
            if (count, face) > to_beat
        ]
        return [*bids, {"type": "challenge"}] if self.bid else bids

    def apply(self, action: Json) -> None:
        player = self.player
        assert player is not None
        self.events.append({**action, "player": player})
        if action["type"] == "bid":
            self.bid = {"player": player, "count": action["count"], "face": action["face"]}
            self.player = self._first_with_dice(player + 1)
        else:
            self._resolve_challenge(challenger=player)

    def view(self, player: int) -> Json:
        return {
            "you": player,
            "round": self.round,
            "dice": self.dice[player][:],
            "dice_counts": self.dice_counts[:],
            "bid": copy(self.bid),
        }

    def places(self) -> list[int]:
        players = len(self.dice_counts)
        places = [1] * players
        for index, player in enumerate(self.knocked_out):
            places[player] = players - index
        return places

    def copy(self) -> "LiarsDiceState":
        clone = copy(self)  # The dice and the bid are only ever replaced, so they can be shared.
        clone.dice_counts = self.dice_counts[:]
        clone.knocked_out = self.knocked_out[:]
        clone.events = self.events[:]
        return clone

    def _roll(self, opener: int) -> None:
        self.round += 1
        # Each round has its own generator, so the dice that are shown reveal nothing about a later roll.
        rng = Random(b"%b:%d" % (self.seed, self.round))
        self.dice = [sorted(rng.randint(1, self.rules["faces"]) for _ in range(count)) for count in self.dice_counts]
        self.bid = None
        self.player = opener
        self.events.append({"type": "roll", "round": self.round, "dice": self.dice})

    def _resolve_challenge(self, challenger: int) -> None:
        bid = self.bid
        assert bid is not None
        matching = {bid["face"], WILD} if self.rules["wild_ones"] else {bid["face"]}
        actual_count = sum(die in matching for dice in self.dice for die in dice)
        loser = challenger if actual_count >= bid["count"] else bid["player"]
        self.events.append(
            {"type": "reveal", "dice": self.dice, "face": bid["face"], "found": actual_count, "loser": loser}
        )
        self.dice_counts[loser] -= 1
        if not self.dice_counts[loser]:
            self.knocked_out.append(loser)
            self.events.append({"type": "out", "player": loser})
        if len(self.knocked_out) < len(self.dice_counts) - 1:
            self._roll(self._first_with_dice(loser))
        else:
            self.player = None
            self.events.append({"type": "end", "places": self.places()})

    def _first_with_dice(self, start: int) -> int:
        """Return the first player who still has dice, counting round the table from `start`."""
        players = len(self.dice_counts)
        return next(seat % players for seat in range(start, start + players) if self.dice_counts[seat % players])


def _describe_event(event: Json, names: Sequence[str]) -> str:
    match event["type"]:
        case "roll":
            return f"\nRound {event['round']}: {_format_cups(event['dice'], names)}"
        case "bid":
            return f"  {names[event['player']]} bids {_format_bid(event)}"
        case "challenge":
            return f"  {names[event['player']]} challenges"
        case "reveal":
            shown = f"{_format_cups(event['dice'], names)}. That makes {event['found']} x {event['face']}"
            return f"  The dice are shown: {shown}, and {names[event['loser']]} loses a die"
        case "out":
            return f"  {names[event['player']]} is out"
    return f"\n{names[event['places'].index(1)]} wins"


def _format_cups(cups: Sequence[list[int] | None], names: Sequence[str]) -> str:
    return "; ".join(f"{name} {_format_dice(dice)}" for name, dice in zip(names, cups, strict=True) if dice)


def _format_dice(dice: Sequence[int]) -> str:
    return " ".join(map(str, dice))


def _format_bid(bid: Json) -> str:
    return f"{bid['count']} x {bid['face']}"

"""Name the situations that one step of the game involves. Each situation exercises one of the rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.games.bouffon.actions import DRAW, PASS, Action
from arena.games.bouffon.board import STEPS
from arena.games.bouffon.rules import JOKER, MAX_PLAY, PLAIN_EFFECTS, SHORTCUTS, Rules
from arena.games.bouffon.state import BouffonState

Events = Sequence[dict[str, Any]]


def possible_situations(rules: Rules, max_players: int) -> list[str]:
    """Return the names of all situations, except those that these rules clearly make impossible."""
    effects = {square.effect for square in rules.squares.values()}
    destinations = [_destination(number, rules) for number in rules.squares]
    possible = {
        **{f"a table of {players}": True for players in range(2, max_players + 1)},
        "a lead": True,
        "beating a play": rules.values > 1,
        "a pass": True,
        "declining to beat": not rules.must_beat,
        "a draw": True,
        "a play after a draw": rules.values > 1,
        "declining after a draw": rules.values > 1,
        "a draw from the bottom": rules.returned_cards == "bottom",
        "an empty pile": True,
        "jokers with cards": rules.jokers > 0,
        "jokers alone": rules.jokers > 0,
        "only a joker can beat": rules.jokers > 0 and rules.joker_top > 1,
        "cards too high for a joker": rules.jokers > 0 and rules.joker_top < rules.values,
        "more than four of a kind": rules.copies + rules.jokers > MAX_PLAY,
        "a second lap": rules.trick == "until_all_pass",
        "the end of a trick": True,
        "going out": True,
        "going out in mid-trick": True,
        "the orphan lead": max_players > 2 and rules.max_tricks > 1,
        "a round that ends in mid-trick": True,
        "the trick before the cap": rules.max_tricks > 1,
        "the trick cap": True,
        "a new deal": rules.max_rounds > 1,
        **{f"a {effect} square": effect in effects for effect in (*PLAIN_EFFECTS, *SHORTCUTS)},
        "a used-up square": bool(effects),
        "a swap": "swap" in effects,
        "a swap before the other's move": "swap" in effects,
        "a square used up before a swap": "swap" in effects,
        "a swap after a token has crossed": "swap" in effects and max_players > 2,
        "a swap with nobody to choose": "swap" in effects,
        "an effect that does not chain": any(destination in rules.squares for destination in destinations),
        "going back to the start": any(destination is not None and destination < 0 for destination in destinations),
        "crossing by an effect": any(
            destination is not None and destination > rules.star for destination in destinations
        ),
        "stopping on the star": True,
        "crossing the star": True,
        "several tokens crossing": True,
        "the round before the cap": rules.max_rounds > 1,
        "the round cap": True,
        "a tie in places": True,
    }
    return [name for name, is_possible in possible.items() if is_possible]


def situations_in_step(before: BouffonState, legal: Sequence[Action], action: Action, after: BouffonState) -> list[str]:
    """Return the names of the situations in the step from `before` to `after`."""
    events = after.events[len(before.events) :]
    names = [f"a table of {len(before.order)}"]
    if before.moves is None:
        names += _choice_situations(before, legal, action)
        names += _trick_situations(before, after, {event["type"] for event in events})
    else:
        names.append("a swap")
        if action.target in before.moves.to_move:
            names.append("a swap before the other's move")
        if before.moves.crossed:
            names.append("a swap after a token has crossed")
    if after.moves is not None or after.round > before.round:
        names += _board_situations(before, after, events)
        names += _round_end_situations(after)
    return list(dict.fromkeys(names))


def _choice_situations(state: BouffonState, legal: Sequence[Action], action: Action) -> Iterator[str]:
    assert state.player is not None
    hand = state.hands[state.player]
    rules = state.rules
    plays = [candidate for candidate in legal if candidate.size]
    if action is DRAW:
        yield "a draw" if state.pile.shuffled else "a draw from the bottom"
    elif action is PASS and not plays:
        yield "a pass"
    elif action is PASS:
        yield "declining after a draw" if state.drawn else "declining to beat"
    elif state.top is None:
        yield "a lead"
    else:
        yield "a play after a draw" if state.drawn else "beating a play"
    if action.jokers:
        yield "jokers alone" if action.jokers == action.size else "jokers with cards"
    if not plays and not state.drawn and not state.pile:
        yield "an empty pile"
    if state.top is not None and plays and all(play.jokers for play in plays):
        yield "only a joker can beat"
    if hand[0] == JOKER and hand[-1] > rules.joker_top:
        yield "cards too high for a joker"
    if state.top is None and any(play.size == MAX_PLAY and _could_grow(play, hand, rules) for play in plays):
        yield "more than four of a kind"
    if state.top is not None and state.player == state.leader:
        yield "a second lap"


def _could_grow(play: Action, hand: Sequence[int], rules: Rules) -> bool:
    """Return whether the hand has more cards that could join this play."""
    usable_jokers = hand.count(JOKER) if play.value <= rules.joker_top else 0
    return hand.count(play.value) + usable_jokers > play.size


def _trick_situations(before: BouffonState, after: BouffonState, event_types: set[str]) -> Iterator[str]:
    if "out" in event_types:
        yield "going out" if event_types & {"trick_won", "round_end"} else "going out in mid-trick"
    if "trick_won" not in event_types:
        if "round_end" in event_types and before.to_act:
            yield "a round that ends in mid-trick"
    elif "round_end" in event_types:
        yield "the trick cap"
    else:
        yield "the end of a trick" if after.leader == after.events[-1]["player"] else "the orphan lead"
        if after.trick_number == after.rules.max_tricks:
            yield "the trick before the cap"


def _board_situations(before: BouffonState, after: BouffonState, events: Events) -> Iterator[str]:
    rules = before.rules
    used_earlier = before.moves.triggered if before.moves else []
    used = {*used_earlier}
    for event in events:
        if event["type"] == "move" and event["to"] in used:
            yield "a square used up before a swap" if event["to"] in used_earlier else "a used-up square"
        if event["type"] in ("move", "square") and event["to"] == rules.star:
            yield "stopping on the star"
        if event["type"] != "square":
            continue
        used.add(event["square"])
        yield f"a {event['effect']} square"
        if event["effect"] == "swap" and after.player is None:
            yield "a swap with nobody to choose"
        destination = _destination(event["square"], rules)
        if destination is None:
            continue
        if destination in rules.squares:
            yield "an effect that does not chain"
        if destination < 0:
            yield "going back to the start"
        if destination > rules.star:
            yield "crossing by an effect"


def _round_end_situations(after: BouffonState) -> Iterator[str]:
    if after.moves is None:
        yield "a new deal"
        if after.round == after.rules.max_rounds:
            yield "the round before the cap"
    elif after.player is None:
        crossed = after.moves.crossed
        if not crossed:
            yield "the round cap"
        elif len(crossed) > 1:
            yield "several tokens crossing"
        else:
            yield "crossing the star"
        behind = [token for player, token in enumerate(after.tokens) if player not in crossed]
        if len(set(behind)) < len(behind):
            yield "a tie in places"


def _destination(number: int, rules: Rules) -> int | None:
    """Return where a square sends a token, even if that is off the track, or None if it does not move the token."""
    square = rules.squares[number]
    return number + STEPS[square.effect] if square.effect in STEPS else square.to

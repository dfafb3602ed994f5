"""Names the rules that one step brings into play."""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.games.bouffon.actions import DRAW, PASS, Action
from arena.games.bouffon.board import STEPS
from arena.games.bouffon.rules import JOKER, MAX_PLAY, PLAIN_EFFECTS, SHORTCUTS, Rules
from arena.games.bouffon.state import BouffonState

Events = Sequence[dict[str, Any]]


def situations_under(rules: Rules, max_players: int) -> list[str]:
    """Without those that these rules plainly forbid."""
    effects = {square.effect for square in rules.squares.values()}
    ends = [_end_of(number, rules) for number in rules.squares]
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
        "an effect that does not chain": any(end in rules.squares for end in ends),
        "going back to the start": any(end is not None and end < 0 for end in ends),
        "crossing by an effect": any(end is not None and end > rules.star for end in ends),
        "stopping on the star": True,
        "crossing the star": True,
        "several tokens crossing": True,
        "the round before the cap": rules.max_rounds > 1,
        "the round cap": True,
        "a tie in places": True,
    }
    return [name for name, is_possible in possible.items() if is_possible]


def situations_in(before: BouffonState, legal: Sequence[Action], action: Action, after: BouffonState) -> list[str]:
    events = after.events[len(before.events) :]
    found = [f"a table of {len(before.order)}"]
    if before.moves is None:
        found += _in_the_choice(before, legal, action)
        found += _in_the_trick(before, after, {event["type"] for event in events})
    else:
        found.append("a swap")
        if action.target in before.moves.to_move:
            found.append("a swap before the other's move")
        if before.moves.crossed:
            found.append("a swap after a token has crossed")
    if after.moves is not None or after.round > before.round:
        found += _on_the_board(before, after, events)
        found += _at_the_end_of_a_round(after)
    return list(dict.fromkeys(found))


def _in_the_choice(state: BouffonState, legal: Sequence[Action], action: Action) -> Iterator[str]:
    assert state.player is not None
    hand, rules = state.hands[state.player], state.rules
    plays = [each for each in legal if each.size]
    if action is DRAW:
        yield "a draw" if state.pile.shuffled else "a draw from the bottom"
    elif action is PASS:
        yield "a pass" if not plays else "declining after a draw" if state.drawn else "declining to beat"
    else:
        yield "a lead" if state.top is None else "a play after a draw" if state.drawn else "beating a play"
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
    return hand.count(play.value) + (hand.count(JOKER) if play.value <= rules.joker_top else 0) > play.size


def _in_the_trick(before: BouffonState, after: BouffonState, happened: set[str]) -> Iterator[str]:
    if "out" in happened:
        yield "going out" if happened & {"trick_won", "round_end"} else "going out in mid-trick"
    if "trick_won" not in happened:
        if "round_end" in happened and before.to_act:
            yield "a round that ends in mid-trick"
    elif "round_end" in happened:
        yield "the trick cap"
    else:
        yield "the end of a trick" if after.leader == after.events[-1]["player"] else "the orphan lead"
        if after.trick_number == after.rules.max_tricks:
            yield "the trick before the cap"


def _on_the_board(before: BouffonState, after: BouffonState, events: Events) -> Iterator[str]:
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
        if (end := _end_of(event["square"], rules)) is None:
            continue
        if end in rules.squares:
            yield "an effect that does not chain"
        if end < 0:
            yield "going back to the start"
        if end > rules.star:
            yield "crossing by an effect"


def _at_the_end_of_a_round(after: BouffonState) -> Iterator[str]:
    if after.moves is None:
        yield "a new deal"
        if after.round == after.rules.max_rounds:
            yield "the round before the cap"
    elif after.player is None:
        crossed = after.moves.crossed
        yield "the round cap" if not crossed else "several tokens crossing" if crossed[1:] else "crossing the star"
        behind = [token for player, token in enumerate(after.tokens) if player not in crossed]
        if len(set(behind)) < len(behind):
            yield "a tie in places"


def _end_of(number: int, rules: Rules) -> int | None:
    """Where a square sends a token, were the track endless. None if it sends it nowhere."""
    square = rules.squares[number]
    return number + STEPS[square.effect] if square.effect in STEPS else square.to

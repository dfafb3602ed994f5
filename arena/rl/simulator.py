"""Play Le Bouffon du Roi in compiled code, on the records of `records.py`.

`BouffonState` is the reference for the rules, and tests hold this module equal to it. An action is a number, as in
docs/reference/encoding.md.
"""

import numpy as np

from arena.games.bouffon.encoding import DRAW_NUMBER, EFFECTS, FIRST_PLAY, PASS_NUMBER, PLAY_SHAPES, PLAYS_BY_NUMBER
from arena.games.bouffon.rules import JOKER, MAX_PLAY, MAX_PLAYERS
from arena.rl.compiling import compiled
from arena.rl.records import NOBODY, Record

SWAP_EFFECT = EFFECTS.index("swap")
_BOUFFON_EFFECT = EFFECTS.index("bouffon")
_PLAYS = PLAYS_BY_NUMBER.astype(np.int8)
_SHAPE_COUNT = len(PLAY_SHAPES)


@compiled
def start_game(game: Record, rules: Record) -> None:
    game.round = 0
    for player in range(game.players):
        game.tokens[player] = 0
        game.next_order[player] = player
    _deal(game, rules)
    list_legal_actions(game, rules)


@compiled
def apply_action(game: Record, rules: Record, action: int) -> None:
    """Play a legal action, and go on to the next decision or to the end of the game."""
    player = game.player
    if action >= FIRST_PLAY:
        value, size, jokers = play_of(action)
        _play(game, rules, player, value, size, jokers)
    elif action == DRAW_NUMBER:
        _draw(game, rules, player)
    elif action == PASS_NUMBER:
        if rules.must_beat and not game.drawn:
            _remember_unbeaten(game, rules, player)
        _end_turn(game, rules, player)
    else:
        other = player_after(game, player, action - 1)
        game.tokens[player], game.tokens[other] = game.tokens[other], game.tokens[player]
        _move_tokens(game, rules)
    list_legal_actions(game, rules)


@compiled
def list_legal_actions(game: Record, rules: Record) -> None:
    game.legal_count = 0
    player = game.player
    if player == NOBODY:
        return
    if game.is_moving:
        for other in range(game.players):
            if other != player and not game.crossed[other]:
                _allow(game, 1 + (game.positions[other] + game.players - game.positions[player]) % game.players)
        return
    _list_plays(game, rules, player)
    if not game.legal_count:
        _allow(game, PASS_NUMBER)
        if not game.drawn and game.pile_size + game.bottom_size:
            _allow(game, DRAW_NUMBER)
    elif game.top_size and (game.drawn or not rules.must_beat):
        _allow(game, PASS_NUMBER)


@compiled
def play_of(action: int) -> tuple[int, int, int]:
    """Return the value of a play, its size, and how many of its cards are jokers."""
    return int(_PLAYS[action, 0]), int(_PLAYS[action, 1]), int(_PLAYS[action, 2])


@compiled
def player_after(game: Record, player: int, steps: int) -> int:
    """Return the player who sits this many places clockwise from this one."""
    position = game.positions[player] + steps
    return int(game.order[position - game.players if position >= game.players else position])


@compiled
def random_below(game: Record, limit: int) -> int:
    """Return a random whole number from 0 to `limit - 1`, by the SplitMix64 generator."""
    game.random_state += np.uint64(0x9E3779B97F4A7C15)
    bits = game.random_state
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)))


@compiled
def _deal(game: Record, rules: Record) -> None:
    """Start a round, with the players in `next_order`."""
    game.round += 1
    game.is_moving = False
    game.finished_count = 0
    game.pile_size = rules.deck_size
    game.bottom_size = 0
    for index in range(rules.deck_size):
        game.pile[index] = rules.deck[index]
    for player in range(MAX_PLAYERS):
        game.macarons[player] = 0
        game.crossed[player] = False
        game.unbeaten_pairs[player] = rules.values
        game.draws_since_pair[player] = 0
        game.draws[player] = 0
        for value in range(game.hands.shape[1]):
            game.hands[player, value] = 0
            game.ceilings_above[player, value] = rules.hand_size * (value < rules.values)
    for position in range(game.players):
        player = game.next_order[position]
        game.order[position] = player
        game.positions[player] = position
        game.hand_sizes[player] = rules.hand_size
        for _ in range(rules.hand_size):
            game.hands[player, _take_from_pile(game)] += 1
    game.trick_number = 0
    _start_trick(game, int(game.order[0]))


@compiled
def _allow(game: Record, action: int) -> None:
    game.legal[game.legal_count] = action
    game.legal_count += 1


@compiled
def _list_plays(game: Record, rules: Record, player: int) -> None:
    smallest = int(game.top_size) if game.top_size else 1
    largest = int(game.top_size) if game.top_size else MAX_PLAY
    jokers = int(game.hands[player, JOKER])
    count = 0
    if not jokers and game.top_size:
        # This is the most common case. It is written without branches, which the processor would often mispredict.
        for value in range(game.top_value + 1, rules.values + 1):
            game.legal[count] = _play_number(value, smallest, 0)
            count += game.hands[player, value] >= smallest
    else:
        for value in range(game.top_value + 1, rules.values + 1):
            held = int(game.hands[player, value])
            usable_jokers = jokers if value <= rules.joker_top else 0
            for size in range(smallest, min(largest, held + usable_jokers) + 1):
                for jokers_used in range(max(0, size - held), min(size, usable_jokers) + 1):
                    game.legal[count] = _play_number(value, size, jokers_used)
                    count += 1
    game.legal_count = count


@compiled
def _play_number(value: int, size: int, jokers: int) -> int:
    return FIRST_PLAY + (value - 1) * _SHAPE_COUNT + size * (size + 1) // 2 - 1 + jokers


@compiled
def _take_from_pile(game: Record) -> int:
    if game.pile_size:
        index = random_below(game, game.pile_size)
        card = game.pile[index]
        game.pile_size -= 1
        game.pile[index] = game.pile[game.pile_size]
    else:
        card = game.bottom[0]
        game.bottom_size -= 1
        for index in range(game.bottom_size):
            game.bottom[index] = game.bottom[index + 1]
    return int(card)


@compiled
def _draw(game: Record, rules: Record, player: int) -> None:
    _remember_unbeaten(game, rules, player)
    game.hands[player, _take_from_pile(game)] += 1
    game.hand_sizes[player] += 1
    game.drawn = True
    for value in range(game.hands.shape[1]):
        game.ceilings_above[player, value] += value < rules.values
    game.draws[player] += 1
    game.draws_since_pair[player] += 1


@compiled
def _play(game: Record, rules: Record, player: int, value: int, size: int, jokers: int) -> None:
    for index in range(size):
        card = JOKER if index < jokers else value
        game.hands[player, card] -= 1
        game.trick_counts[card] += 1
        game.trick[game.trick_size] = card
        game.trick_size += 1
        _remove_ceiling(game, player, rules.joker_top if card == JOKER else card)
    game.hand_sizes[player] -= size
    game.top_player = player
    game.top_size = size
    game.top_value = value
    if not rules.one_lap:
        _give_turns_to_others(game, player)
    if not game.hand_sizes[player]:
        _give_macaron(game, player)
    if game.finished_count == game.players - 1:
        _return_trick_to_pile(game, rules)
        _end_round(game, rules)
    else:
        _end_turn(game, rules, player)


@compiled
def _remove_ceiling(game: Record, player: int, played_value: int) -> None:
    """Remove the lowest ceiling that allows a card of this value, as `read_memory` does."""
    left = game.ceilings_above[player, played_value - 1] - 1
    for value in range(game.hands.shape[1]):
        count = game.ceilings_above[player, value]
        game.ceilings_above[player, value] = count - (count > left)


@compiled
def _remember_unbeaten(game: Record, rules: Record, player: int) -> None:
    """Note that the player could not beat the top play, as `read_memory` does."""
    if game.top_size == 1:
        for value in range(game.hands.shape[1]):
            game.ceilings_above[player, value] *= value < game.top_value
    elif game.top_size == 2 and game.top_value <= game.unbeaten_pairs[player]:
        game.unbeaten_pairs[player] = game.top_value
        game.draws_since_pair[player] = 0


@compiled
def _end_turn(game: Record, rules: Record, player: int) -> None:
    game.drawn = False
    for steps in range(1, game.players):
        other = player_after(game, player, steps)
        if game.to_act[other]:
            game.to_act[other] = False
            game.player = other
            return
    winner = int(game.top_player)
    _return_trick_to_pile(game, rules)
    if game.trick_number >= rules.max_tricks:
        _end_round(game, rules)
    else:
        _start_trick(game, winner if game.hand_sizes[winner] else _orphan_leader(game, rules))


@compiled
def _orphan_leader(game: Record, rules: Record) -> int:
    position = game.players - 1 if rules.last_position_leads else 0
    while not game.hand_sizes[game.order[position]]:
        position += -1 if rules.last_position_leads else 1
    return int(game.order[position])


@compiled
def _start_trick(game: Record, leader: int) -> None:
    game.trick_number += 1
    game.player = leader
    game.leader = leader
    _give_turns_to_others(game, leader)


@compiled
def _give_turns_to_others(game: Record, player: int) -> None:
    for other in range(MAX_PLAYERS):
        game.to_act[other] = game.hand_sizes[other] > 0
    game.to_act[player] = False


@compiled
def _return_trick_to_pile(game: Record, rules: Record) -> None:
    if rules.returns_to_bottom:
        for index in range(game.trick_size):
            game.bottom[game.bottom_size + index] = game.trick[index]
        game.bottom_size += game.trick_size
    else:
        for index in range(game.trick_size):
            game.pile[game.pile_size + index] = game.trick[index]
        game.pile_size += game.trick_size
    for card in range(len(game.trick_counts)):
        game.trick_counts[card] = 0
    game.trick_size = 0
    game.top_player = 0
    game.top_size = 0
    game.top_value = 0


@compiled
def _give_macaron(game: Record, player: int) -> None:
    game.finished[game.finished_count] = player
    game.finished_count += 1
    game.macarons[player] = game.finished_count


@compiled
def _end_round(game: Record, rules: Record) -> None:
    """Give the macarons that are left, by fewest cards and then by position, and move the tokens."""
    while game.finished_count < game.players:
        best = NOBODY
        for position in range(game.players):
            player = int(game.order[position])
            if not game.macarons[player] and (best == NOBODY or game.hand_sizes[player] < game.hand_sizes[best]):
                best = player
        _give_macaron(game, best)
    for index in range(MAX_PLAYERS):
        game.to_act[index] = False
        game.next_order[index] = game.finished[index]
    game.drawn = False
    game.is_moving = True
    game.moved_count = 0
    _move_tokens(game, rules)


@compiled
def _move_tokens(game: Record, rules: Record) -> None:
    """Move tokens until a player has to choose a swap. When all have moved, deal again or end the game."""
    crossed_count = 0
    for player in range(game.players):
        crossed_count += game.crossed[player]
    while game.moved_count < game.players:
        player = game.finished[game.moved_count]
        landing = game.tokens[player] + game.players - game.moved_count
        is_first_there = True
        for earlier in range(game.moved_count):
            is_first_there &= game.landings[earlier] != landing
        game.landings[game.moved_count] = landing
        game.moved_count += 1
        game.tokens[player] = rules.leads_to[landing] if is_first_there else landing
        if is_first_there and rules.effects[landing] == SWAP_EFFECT and crossed_count < game.players - 1:
            game.player = player
            return
        if is_first_there and rules.effects[landing] == _BOUFFON_EFFECT:
            _send_to_last_position(game, player)
        if game.tokens[player] > rules.star:
            crossed_count += 1
            game.crossed[player] = True
    if crossed_count or game.round >= rules.max_rounds:
        _end_game(game, rules)
    else:
        _deal(game, rules)


@compiled
def _send_to_last_position(game: Record, player: int) -> None:
    last = game.players - 1
    for position in range(last):
        if game.next_order[position] == player:
            game.next_order[position] = game.next_order[last]
            game.next_order[last] = player


@compiled
def _end_game(game: Record, rules: Record) -> None:
    """Rank the players by square, and then by macaron. Those who crossed the star did so in macaron order."""
    game.player = NOBODY
    for player in range(game.players):
        square = min(game.tokens[player], rules.star + 1)
        game.places[player] = 1
        for other in range(game.players):
            lead = min(game.tokens[other], rules.star + 1) - square
            game.places[player] += lead > 0 or (lead == 0 and game.macarons[other] < game.macarons[player])

"""Write a simulated game's observation and action mask, with the same numbers as `encoding.py` gives for a view."""

import numpy as np
from numpy.typing import NDArray

from arena.games.bouffon.encoding import EFFECTS, FEATURES_PER_SEAT, MEMORY_PER_SEAT
from arena.games.bouffon.rules import JOKER, MAX_PLAY, MAX_PLAYERS
from arena.rl.compiling import compiled
from arena.rl.records import NO_EFFECT, Record
from arena.rl.simulator import player_after

Observation = NDArray[np.float32]

_EFFECT_COUNT = len(EFFECTS)


@compiled
def write_mask(game: Record, mask: NDArray[np.int8]) -> None:
    for action in range(len(mask)):
        mask[action] = 0
    for index in range(game.legal_count):
        mask[game.legal[index]] = 1


@compiled
def write_observation(game: Record, rules: Record, numbers: Observation) -> None:
    """Write what the deciding player sees. The memory is included if `numbers` has room for it."""
    for index in range(len(numbers)):
        numbers[index] = 0
    table = _write_cards(game, rules, numbers)
    numbers[table] = game.drawn
    numbers[table + 1] = game.is_moving
    numbers[table + 2] = _share(game.pile_size + game.bottom_size, rules.deck_size)
    seats = table + 3
    squares = seats + MAX_PLAYERS * FEATURES_PER_SEAT
    memory = squares + MAX_PLAYERS * _EFFECT_COUNT
    for steps in range(game.players):
        player = player_after(game, game.player, steps)
        _write_seat(game, rules, player, numbers[seats + steps * FEATURES_PER_SEAT :])
        if len(numbers) > memory and game.hand_sizes[player]:
            _write_memory(game, rules, player, numbers[memory + steps * MEMORY_PER_SEAT :])
    for steps in range(MAX_PLAYERS):
        effect = rules.effects[game.tokens[game.player] + steps + 1]
        numbers[squares + steps * _EFFECT_COUNT + max(0, effect)] = effect != NO_EFFECT


@compiled
def _share(part: int, whole: int) -> np.float32:
    return min(np.float32(1), np.float32(part) / np.float32(whole))


@compiled
def _write_cards(game: Record, rules: Record, numbers: Observation) -> int:
    """Write the hand, the trick and the top play, and return the index that follows them."""
    kinds = int(rules.values) + 1
    for card in range(kinds):
        copies = max(1, rules.jokers) if card == JOKER else rules.copies
        numbers[card] = _share(game.hands[game.player, card], copies)
        numbers[kinds + card] = _share(game.trick_counts[card], copies)
    if game.top_size:
        numbers[2 * kinds + game.top_size - 1] = 1
        numbers[2 * kinds + MAX_PLAY + game.top_value - 1] = 1
    return 3 * kinds + MAX_PLAY - 1


@compiled
def _write_seat(game: Record, rules: Record, player: int, numbers: Observation) -> None:
    numbers[0] = 1
    numbers[1] = _share(game.hand_sizes[player], 2 * rules.hand_size)
    numbers[2] = _share(game.positions[player], game.players - 1)
    numbers[3] = _share(game.macarons[player], game.players)
    numbers[4] = _share(game.tokens[player], rules.star + 1)
    numbers[5] = (game.top_size > 0) & (game.top_player == player)
    numbers[6] = game.to_act[player]
    numbers[7] = game.is_moving & (game.macarons[player] > game.moved_count)


@compiled
def _write_memory(game: Record, rules: Record, player: int, numbers: Observation) -> None:
    highest = second_highest = lowest = 0
    for value in range(game.hands.shape[1]):
        count = game.ceilings_above[player, value]
        highest += count >= 1
        second_highest += count >= 2
        lowest += count >= game.hand_sizes[player]
    numbers[0] = _share(highest, rules.values)
    numbers[1] = _share(second_highest, rules.values)
    numbers[2] = _share(lowest, rules.values)
    numbers[3] = _share(game.unbeaten_pairs[player], rules.values)
    numbers[4] = _share(game.draws_since_pair[player], rules.hand_size)
    numbers[5] = _share(game.draws[player], rules.hand_size)

"""Choose actions as the quick built-in bots do, in compiled code. Tests hold these choices equal to the bots' own."""

from arena.games.bouffon.bots import tactics
from arena.games.bouffon.bots.heuristic import DECAY
from arena.games.bouffon.encoding import DRAW_NUMBER, FIRST_PLAY
from arena.games.bouffon.rules import MAX_PLAYERS
from arena.rl.compiling import compiled
from arena.rl.records import Record
from arena.rl.simulator import SWAP_EFFECT, play_of, player_after, random_below

COMPILED_BOTS = ("random", "greedy", "heuristic")
RANDOM, GREEDY, HEURISTIC = range(3)

_DECAYS = tuple(DECAY**delay for delay in range(MAX_PLAYERS))

Priority = tuple[float, float, float, float]
"""Of two actions, the one with the higher priority is chosen, or else the earlier one."""


@compiled
def choose_as_bot(game: Record, rules: Record, bot: int) -> int:
    """Return the action of the bot that has this index in COMPILED_BOTS."""
    if bot == RANDOM:
        return int(game.legal[random_below(game, game.legal_count)])
    stalls = bot == HEURISTIC and not game.is_moving and not should_race(game, rules)
    return choose_by_tactics(game, rules, bot, stalls)


@compiled
def choose_by_tactics(game: Record, rules: Record, bot: int, stalls: bool) -> int:
    """Return the action that stalls best, or else the one with which GREEDY or HEURISTIC would race."""
    sets = count_sets(game, rules)
    threat = _smallest_hand_to_act(game)
    best_action = 0
    best: Priority = (0.0, 0.0, 0.0, 0.0)
    for index in range(game.legal_count):
        action = int(game.legal[index])
        if game.is_moving:
            priority = (float(game.tokens[player_after(game, game.player, action - 1)]), 0.0, 0.0, 0.0)
        elif stalls:
            priority = _stall_priority(game, action)
        elif action < FIRST_PLAY:
            priority = (-1.0, 1.0 * (action == DRAW_NUMBER), 0.0, 0.0)
        elif bot == GREEDY:
            priority = _greedy_priority(game, action, sets)
        else:
            priority = _race_priority(game, rules, action, sets, threat)
        if index == 0 or priority > best:
            best_action, best = action, priority
    return best_action


@compiled
def count_sets(game: Record, rules: Record) -> int:
    """Return how many different values the deciding player holds, without the jokers."""
    sets = 0
    for value in range(1, rules.values + 1):
        sets += game.hands[game.player, value] > 0
    return sets


@compiled
def _greedy_priority(game: Record, action: int, sets: int) -> Priority:
    value, size, jokers = play_of(action)
    goes_out = size == game.hand_sizes[game.player]
    whole_set = size - jokers == game.hands[game.player, value]
    prefer_high = (not game.top_size and sets <= 2) or jokers == size
    return 1.0 * goes_out, 1.0 * whole_set, -float(jokers), float(value) if prefer_high else -float(value)


@compiled
def _race_priority(game: Record, rules: Record, action: int, sets: int, threat: int) -> Priority:
    value, size, jokers = play_of(action)
    height = value / rules.values
    if size == game.hand_sizes[game.player]:
        return 2.0, height, 0.0, 0.0
    sets_left = sets - (0 < size - jokers == game.hands[game.player, value])
    score = tactics.SET_LEFT * sets_left + tactics.JOKER_SPENT * jokers + tactics.CARD_SHED * size
    score += tactics.HEIGHT * height
    if sets_left <= 1:
        score += tactics.ONE_SET_LEFT
    if threat and sets_left <= 1:
        score += tactics.HEIGHT_WHEN_CLOSING * height
    if threat and jokers == size:
        score += tactics.HEIGHT_OF_JOKERS * height
    if threat == 1:
        score += tactics.BLOCKING * (1 if size > 1 else height)
    return 1.0, score, 0.0, 0.0


@compiled
def _stall_priority(game: Record, action: int) -> Priority:
    if action == DRAW_NUMBER:
        return 1.0 * (game.hand_sizes[game.player] < tactics.FULL_HAND), -1.0, 0.0, 0.0
    if action < FIRST_PLAY:
        return 0.0, 0.0, 0.0, 0.0
    value, size, jokers = play_of(action)
    return -float(size), float(jokers), -float(value), 0.0


@compiled
def _smallest_hand_to_act(game: Record) -> int:
    smallest = 0
    for player in range(game.players):
        if game.to_act[player] and (not smallest or game.hand_sizes[player] < smallest):
            smallest = int(game.hand_sizes[player])
    return smallest


@compiled
def should_race(game: Record, rules: Record) -> bool:
    macarons_left = game.players - game.finished_count
    gain = 0.0
    for delay in range(macarons_left):
        squares = _destination(game, rules, macarons_left - delay) - _destination(game, rules, 1 + delay)
        gain += squares * _DECAYS[delay]
    return gain >= 0


@compiled
def _destination(game: Record, rules: Record, steps: int) -> float:
    landing = game.tokens[game.player] + steps
    if rules.effects[landing] != SWAP_EFFECT:
        return float(rules.leads_to[landing])
    furthest = 0.0
    for other in range(game.players):
        if other != game.player:
            furthest = max(furthest, float(game.tokens[other]))
    return furthest

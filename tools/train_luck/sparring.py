"""Play games between invented players on the compiled simulator, and record them as the luck model reads real games."""

from collections.abc import Mapping

import numpy as np

from arena.games.bouffon import encoding
from arena.games.bouffon.learning.arrays import Floats, Inputs, Integers
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.network import Network
from arena.games.bouffon.luck.hands import PACKED_CARDS
from arena.games.bouffon.luck.history import DREW, PASSED, Choices, Draws, History, Rounds
from arena.games.bouffon.rules import MAX_PLAYERS, Rules
from arena.rl.batch import START
from arena.rl.compiled_bots import GREEDY, RANDOM, choose_as_bot, choose_by_tactics, count_sets, should_race
from arena.rl.compiling import compiled, compiled_for_python
from arena.rl.observing import write_mask, write_observation
from arena.rl.records import NOBODY, Record, Records, game_records, rules_record
from arena.rl.simulator import apply_action, play_of, random_below, start_game
from tools.train_luck.players import STRONG, WEIGHTED, StrongPlayers

_PACKED_CARDS = np.array(PACKED_CARDS)
_ASK_STRONG_PLAYER = -1
_MAX_ROUNDS = Rules().max_rounds
_MAX_CHOICES = 2048
"""A game with more choices is left out. That almost never happens."""

_ROUND = np.dtype(
    [("first_choice", "i8"), *((name, "i8", MAX_PLAYERS) for name in ("tokens", "order", "hands", "macarons"))]
)
_CHOICE_FIELDS = ("round", "player", "value", "size", "jokers", "top_value", "top_size", "after_draw")
_CHOICE = np.dtype(
    [
        ("hands", "i8", MAX_PLAYERS),
        ("pile", "i8"),
        *((name, "i2") for name in (*_CHOICE_FIELDS, "card", "top_player", "leader")),
    ],
    align=True,
)
_COUNTS = np.dtype([("rounds", "i8"), ("choices", "i8")])


def play(players: Records, networks: Mapping[int, Network], table: BoardTable, rng: np.random.Generator) -> History:
    """Play a game under the default rules for each row of `players`. Strong players use the networks and the table."""
    rules = Rules()
    count, seats = players.shape
    games = game_records(rules, count, seats, rng)
    strong_players = StrongPlayers(rules, networks, table, games)
    record = rules_record(rules)
    observations = np.empty((count, encoding.observation_size(rules, memory=True)), np.float32)
    masks = np.empty((count, encoding.action_count(rules)), np.int8)
    rounds, choices = np.zeros((count, _MAX_ROUNDS), _ROUND), np.zeros((count, _MAX_CHOICES), _CHOICE)
    counts = np.zeros(count, _COUNTS)
    rows, actions = np.arange(count), np.full(count, START)
    while len(rows):
        _advance(games, record, players, rows, actions, observations, masks, rounds, choices, counts)
        rows = rows[games["player"][rows] != NOBODY]
        actions = strong_players.choose(rows, players[rows, games["player"][rows]], observations, masks, rng)
    return _to_history(rounds, choices, counts, seats)


def _to_history(rounds: Records, choices: Records, counts: Records, seats: int) -> History:
    """Join the records of all the games, which count their rounds and choices from their own start."""
    game, round_index = np.nonzero(np.arange(_MAX_ROUNDS) < counts["rounds"][:, None])
    rounds = rounds[game, round_index]
    choices = choices[np.arange(_MAX_CHOICES) < counts["choices"][:, None]]
    earlier_rounds, earlier_choices = (counts[name].cumsum() - counts[name] for name in ("rounds", "choices"))
    columns = {name: choices[name].astype(np.int64) for name in _CHOICE_FIELDS}
    columns["round"] += np.repeat(earlier_rounds, counts["choices"])
    draw_indexes = np.flatnonzero(columns["value"] == DREW)
    draws = choices[draw_indexes]
    by_player = {name: rounds[name][:, :seats] for name in ("tokens", "order", "hands", "macarons")}
    return History(
        Rounds(game, round_index + 1, rounds["first_choice"] + earlier_choices[game], **by_player),
        Choices(hand=choices["hands"][np.arange(len(choices)), columns["player"]], **columns),
        Draws(
            choice=draw_indexes,
            card=draws["card"].astype(np.int64),
            pile=draws["pile"],
            top_player=draws["top_player"].astype(np.int64),
            closer=draws["leader"].astype(np.int64),
            hands=draws["hands"][:, :seats],
        ),
    )


@compiled_for_python
def _advance(
    games: Records,
    rules: Records,
    players: Records,
    rows: Integers,
    actions: Integers,
    observations: Floats,
    masks: Inputs,
    rounds: Records,
    choices: Records,
    counts: Records,
) -> None:
    """Play an action in each of these games, and go on until a strong player has to choose or the game ends."""
    for index, row in enumerate(rows):
        game, action, count = games[row], actions[index], counts[row]
        if action == START:
            start_game(game, rules[0])
        else:
            _apply_and_record(game, rules[0], action, rounds[row], choices[row], count)
        while game.player != NOBODY:
            if count.choices == _MAX_CHOICES:
                game.player = NOBODY
                count.rounds = count.choices = 0
                break
            if game.round > count.rounds:
                _start_round(game, players[row], rounds[row, count.rounds], count)
            action = _choose(game, rules[0], players[row, game.player])
            if action == _ASK_STRONG_PLAYER:
                write_observation(game, rules[0], observations[row])
                write_mask(game, masks[row])
                break
            _apply_and_record(game, rules[0], action, rounds[row], choices[row], count)


@compiled
def _start_round(game: Record, players: Records, this_round: Record, count: Record) -> None:
    count.rounds += 1
    this_round.first_choice = count.choices
    for player in range(game.players):
        this_round.tokens[player] = game.tokens[player]
        this_round.order[player] = game.order[player]
        this_round.hands[player] = _packed_hand(game, player)
        players[player].misjudges_round = _happens(game, players[player].misjudge_rate)


@compiled
def _apply_and_record(
    game: Record, rules: Record, action: int, rounds: Records, choices: Records, count: Record
) -> None:
    if game.is_moving:
        apply_action(game, rules, action)
        return
    choice = choices[count.choices]
    count.choices += 1
    player = game.player
    choice.round, choice.player, choice.after_draw = game.round - 1, player, game.drawn
    choice.top_player, choice.top_value, choice.top_size = game.top_player, game.top_value, game.top_size
    choice.leader = game.leader
    for other in range(game.players):
        choice.hands[other] = _packed_hand(game, other)
    if action >= encoding.FIRST_PLAY:
        choice.value, choice.size, choice.jokers = play_of(action)
    else:
        choice.value = DREW if action == encoding.DRAW_NUMBER else PASSED
    if action == encoding.DRAW_NUMBER:
        for index in range(game.pile_size):
            choice.pile += _PACKED_CARDS[game.pile[index]]
    apply_action(game, rules, action)
    if action == encoding.DRAW_NUMBER:
        choice.card = np.searchsorted(_PACKED_CARDS, _packed_hand(game, player) - choice.hands[player])
    if game.is_moving or game.round > count.rounds:  # A new deal leaves the last round's order in `finished`.
        for macaron in range(game.players):
            rounds[count.rounds - 1].macarons[game.finished[macaron]] = macaron


@compiled
def _packed_hand(game: Record, player: int) -> int:
    packed = 0
    for card, packed_card in enumerate(_PACKED_CARDS):
        packed += game.hands[player, card] * packed_card
    return packed


@compiled
def _happens(game: Record, chance: float) -> bool:
    return random_below(game, 1_000_000) < chance * 1_000_000


@compiled
def _choose(game: Record, rules: Record, player: Record) -> int:
    if game.legal_count == 1 or _happens(game, player.random_move_rate):
        return choose_as_bot(game, rules, RANDOM)
    if game.is_moving:
        return choose_as_bot(game, rules, GREEDY)
    if player.tactics == STRONG:
        return _ASK_STRONG_PLAYER
    stalls = player.may_stall and should_race(game, rules) == player.misjudges_round
    if stalls or player.tactics != WEIGHTED:
        return choose_by_tactics(game, rules, player.tactics, stalls)
    return _race_by_weights(game, rules, player)


@compiled
def _race_by_weights(game: Record, rules: Record, player: Record) -> int:
    held = game.hand_sizes[game.player]
    if game.legal[0] == encoding.PASS_NUMBER:
        return encoding.DRAW_NUMBER if held < player.draws_below else encoding.PASS_NUMBER
    is_endgame = count_sets(game, rules) <= 2
    weight_per_value = (player.value_weight + player.endgame_value_weight * is_endgame) / rules.values
    best_action, best_score = 0, -np.inf
    for index in range(game.legal_count):
        value, size, jokers = play_of(game.legal[index])
        is_whole_set = 0 < size - jokers == game.hands[game.player, value]
        score = player.size_weight * size + player.whole_set_weight * is_whole_set + player.joker_weight * jokers
        score += weight_per_value * value + player.going_out_weight * (size == held)
        if size and score > best_score:
            best_action, best_score = int(game.legal[index]), score
    return best_action

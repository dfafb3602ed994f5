/* This file turns the referee's JSON into the types of game.h, and calls your strategy. Only main.c includes it. */
#include <stdlib.h>

#include "game.h"

static Rules read_rules(const Json *json) {
    const Json *deck = json_get(json, "deck"), *board = json_get(json, "board");
    const Json *listed = json_get(board, "squares");
    Square *squares = calloc((size_t)listed->count + 1, sizeof *squares);
    if (!squares) abort();
    for (int i = 0; i < listed->count; i++) {
        const Json *item = listed->items[i];
        squares[i] = (Square){json_int(item, "square", 0), json_text(item, "effect"), json_int(item, "to", -1)};
    }
    return (Rules){
        .deck = {json_int(deck, "values", 0), json_int(deck, "copies", 0), json_int(deck, "jokers", 0)},
        .hand_size = json_int(json, "hand_size", 0),
        .joker_max = json_int(json, "joker_max", 0),
        .must_beat = json_int(json, "must_beat", 0),
        .trick = json_text(json, "trick"),
        .returned_cards = json_text(json, "returned_cards"),
        .orphan_lead = json_text(json, "orphan_lead"),
        .board = {json_int(board, "star", 0), listed->count, squares},
        .max_tricks = json_int(json, "max_tricks", 0),
        .max_rounds = json_int(json, "max_rounds", 0),
    };
}

static View read_view(const Json *turn, const Rules *rules, int seed) {
    const Json *json = json_get(turn, "view");
    const Json *top = json_get(json, "top"), *trick = json_get(json, "trick"), *moves = json_get(json, "moves");
    return (View){
        .you = json_int(json, "you", 0),
        .phase = json_is(json, "phase", "board") ? BOARD : CARDS,
        .round = json_int(json, "round", 0),
        .hand = json_ints(json, "hand"),
        .hand_sizes = json_ints(json, "hand_sizes"),
        .pile = json_int(json, "pile", 0),
        .drawn = json_int(json, "drawn", 0),
        .top = {json_int(top, "player", -1), json_int(top, "size", 0), json_int(top, "value", 0)},
        .trick = {json_int(trick, "number", 0), json_int(trick, "leader", -1), json_ints(trick, "cards"),
                  json_ints(trick, "to_act"), json_ints(trick, "sequence")},
        .order = json_ints(json, "order"),
        .finished = json_ints(json, "finished"),
        .tokens = json_ints(json, "tokens"),
        .moves = {json_ints(moves, "to_move"), json_ints(moves, "triggered"), json_ints(moves, "crossed"),
                  json_ints(moves, "next_order")},
        .rules = rules,
        .events = json_get(turn, "events"),
        .time_ms = json_int(turn, "time_ms", 0),
        .bank_ms = json_int(turn, "bank_ms", 0),
        .seed = seed,
    };
}

static Action read_action(const Json *json) {
    static const char *const types[] = {[PLAY] = "play", [PASS] = "pass", [DRAW] = "draw", [SWAP] = "swap"};
    Action action = {PLAY, json_ints(json, "cards"), json_int(json, "value", 0), 0, json_int(json, "with", -1)};
    while (action.type != OTHER && !json_is(json, "type", types[action.type])) action.type++;
    for (int i = 0; i < action.cards.count; i++) action.jokers += action.cards.at[i] == JOKER;
    return action;
}

static Rules league_rules;

/* The JSON of the rules stays valid until the program ends. */
static void set_rules(const Json *json) {
    league_rules = read_rules(json);
}

static int decide(const Json *turn, int seed) {
    const Json *listed = json_get(turn, "legal");
    Action legal[listed->count];
    for (int i = 0; i < listed->count; i++) legal[i] = read_action(listed->items[i]);
    View view = read_view(turn, &league_rules, seed);
    return choose(&view, legal, listed->count);
}

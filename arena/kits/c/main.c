/* This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.c. */
#define _XOPEN_SOURCE 700 /* For setstate. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "game.h"

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add "parallel":32: `arena compare` is then faster.
static const char READY[] = "{\"ready\":true,\"reusable\":true}";

/* This is a game in progress. Without "parallel" there is only one, whose number is 0. */
typedef struct OpenGame {
    int number, seed;
    unsigned turns;
    int random_state[32];
    struct OpenGame *next;
} OpenGame;

/* Return the message's game. A new game reuses the memory of one that has ended, if there is one. */
static OpenGame *find_game(const Json *message) {
    static OpenGame *games;
    int number = json_int(message, "game", 0);
    OpenGame *ended = NULL;
    for (OpenGame *game = games; game; game = game->next) {
        if (game->number == number) return game;
        if (game->number < 0) ended = game;
    }
    if (!ended) {
        if (!(ended = calloc(1, sizeof *ended))) abort();
        ended->next = games;
        games = ended;
    }
    ended->number = number;
    return ended;
}

static void start_game(OpenGame *game, int seed) {
    game->seed = seed;
    game->turns = 0;
#ifdef __GLIBC__
    if (game->number) initstate(1, (char *)game->random_state, sizeof game->random_state);
#endif
    srand((unsigned)seed);
}

/* Give each game its own numbers from rand(). Only glibc can save that state, so elsewhere it is seeded again. */
static void switch_to(OpenGame *game) {
#ifdef __GLIBC__
    if (game->number) setstate((char *)game->random_state);
#else
    if (game->number) srand((unsigned)game->seed + 2654435761u * ++game->turns);
#endif
}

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

static void answer(const Json *turn, const Rules *rules, int seed) {
    const Json *listed = json_get(turn, "legal");
    Action legal[listed->count];
    for (int i = 0; i < listed->count; i++) legal[i] = read_action(listed->items[i]);
    View view = read_view(turn, rules, seed);
    int choice = choose(&view, legal, listed->count);
    printf("{\"id\":%d,\"action\":%d}\n", json_int(turn, "id", 0), choice);
}

/* Read a line of any length. Windows has no getline. */
static bool read_line(char **line, size_t *capacity) {
    size_t length = 0;
    do {
        if (*capacity < length + 2 && !(*line = realloc(*line, *capacity = 2 * *capacity + 4096))) abort();
        if (!fgets(*line + length, (int)(*capacity - length), stdin)) return false;
        length += strlen(*line + length);
    } while ((*line)[length - 1] != '\n');
    return true;
}

int main(void) {
    Json *hello = NULL;
    Rules rules = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (read_line(&line, &capacity)) {
        Json *message = json_parse(line);
        if (json_is(message, "type", "hello")) {
            hello = message; /* It is not freed yet, because the rules point into it. */
            rules = read_rules(json_get(hello, "rules"));
            puts(READY);
        } else if (json_is(message, "type", "game_start")) {
            start_game(find_game(message), json_int(message, "seed", 0));
        } else if (json_is(message, "type", "game_end")) {
            find_game(message)->number = -1;
        } else if (json_is(message, "type", "turn")) {
            OpenGame *game = find_game(message);
            switch_to(game);
            answer(message, &rules, game->seed);
        }
        fflush(stdout);
        if (message != hello) json_free(message);
    }
    free(rules.board.squares);
    json_free(hello);
    free(line);
    return 0;
}

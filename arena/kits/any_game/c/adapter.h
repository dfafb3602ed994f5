/* This file turns the referee's JSON into a Turn, and calls your strategy. Only main.c includes it. */
#include "game.h"

static const Json *league_rules;

/* The JSON of the rules stays valid until the program ends. */
static void set_rules(const Json *json) {
    league_rules = json;
}

static int decide(const Json *message, int seed) {
    Turn turn = {
        .view = json_get(message, "view"),
        .legal = json_get(message, "legal"),
        .events = json_get(message, "events"),
        .rules = league_rules,
        .time_ms = json_int(message, "time_ms", 0),
        .bank_ms = json_int(message, "bank_ms", 0),
        .seed = seed,
    };
    return choose(&turn);
}

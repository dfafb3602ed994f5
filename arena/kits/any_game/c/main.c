/* This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.c. */
#define _XOPEN_SOURCE 700 /* For setstate. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapter.h"
#include "json.h"

static const char GAME_NAME[] = "$game";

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

static void require_own_game(const char *game) {
    if (strcmp(game, GAME_NAME) == 0) return;
    fprintf(stderr, "This bot plays %s, but it was asked to play %s.\n", GAME_NAME, game);
    exit(1);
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
    char *line = NULL;
    size_t capacity = 0;
    while (read_line(&line, &capacity)) {
        Json *message = json_parse(line);
        if (json_is(message, "type", "hello")) {
            hello = message; /* It is not freed yet, because the rules point into it. */
            require_own_game(json_text(hello, "game"));
            set_rules(json_get(hello, "rules"));
            puts(READY);
        } else if (json_is(message, "type", "game_start")) {
            start_game(find_game(message), json_int(message, "seed", 0));
        } else if (json_is(message, "type", "game_end")) {
            find_game(message)->number = -1;
        } else if (json_is(message, "type", "turn")) {
            OpenGame *game = find_game(message);
            switch_to(game);
            int choice = decide(message, game->seed);
            printf("{\"id\":%d,\"action\":%d}\n", json_int(message, "id", 0), choice);
        }
        fflush(stdout);
        if (message != hello) json_free(message);
    }
    json_free(hello);
    free(line);
    return 0;
}

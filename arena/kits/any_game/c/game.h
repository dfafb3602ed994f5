/* A turn holds all that you can see, as JSON. The README shows a real one, and json.h has the functions to read it.
 * Only the rules stay valid after the turn. */
#ifndef GAME_H
#define GAME_H

#include "json.h"

typedef struct {
    const Json *view;   /* What you can see now. */
    const Json *legal;  /* Your actions, from legal->items[0] to legal->items[legal->count - 1]. */
    const Json *events; /* What you saw happen since your last turn. */
    const Json *rules;
    int time_ms; /* The time allowed for this move. */
    int bank_ms; /* The extra time left in this game, for moves that take longer. */
    int seed;    /* The seed of rand(). It stays the same all game. */
} Turn;

int choose(const Turn *turn);

#endif

/* Your bot's decisions. */
#include "game.h"

/* Swap with whoever is furthest ahead, and shed as many cards as possible. */
static int appeal(const View *view, const Action *action) {
    return action->type == SWAP ? view->tokens.at[action->target] : action->cards.count;
}

/* Return an index into `legal`. Plays come first, lowest value first; then pass; then draw. */
int choose(const View *view, const Action *legal, int legal_count) {
    int best = 0;
    for (int i = 1; i < legal_count; i++) {
        if (appeal(view, &legal[i]) > appeal(view, &legal[best])) best = i;
    }
    return best;
}

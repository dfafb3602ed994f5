/* Your bot's decisions. */
#include <stdlib.h>

#include "game.h"

/* Return an index into turn->legal.
 * Read the view with json_int(turn->view, "KEY", 0) or json_text(turn->view, "KEY"). */
int choose(const Turn *turn) {
    return rand() % turn->legal->count;
}

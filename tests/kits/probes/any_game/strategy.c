#include <stdio.h>

#include "game.h"

int choose(const Turn *turn) {
    fprintf(stderr, "%s|%g|%d|%d|%d\n", json_text(turn->view, "text"), json_real(turn->view, "share", 0),
            json_int(turn->view, "debt", 0), json_int(turn->rules, "size", 0), turn->time_ms);
    return turn->legal->count - 1;
}

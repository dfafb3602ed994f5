/* Plays as many cards as it can, as high as it can. It needs so little of each message that it only scans the text:
 * for a real parser, start from `arena new --lang c`. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How many cards the action at `action` plays. Only a play has a list. */
static int cards_played(const char *action) {
    const char *at = action + strcspn(action, "[}");
    if (*at != '[') return 0;
    int cards = 1;
    for (; *at != ']'; at++) cards += *at == ',';
    return cards;
}

/* Plays are listed by rising value, so the last of the largest is the highest. */
static int choose(const char *legal) {
    int best = 0, most = 1;
    const char *at = legal + strcspn(legal, "{]");
    for (int index = 0; *at == '{'; index++) {
        int cards = cards_played(at);
        if (cards >= most) {
            best = index;
            most = cards;
        }
        at = strchr(at, '}');
        at += strcspn(at, "{]");
    }
    return best;
}

int main(void) {
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *legal = strstr(line, "\"legal\":"), *id = strstr(line, "\"id\":");
        if (legal && id) {
            printf("{\"id\":%d,\"action\":%d}\n", atoi(strchr(id, ':') + 1), choose(legal));
        } else if (strstr(line, "\"hello\"")) {
            puts("{\"ready\":true}");
        }
        fflush(stdout);
    }
    free(line);
    return 0;
}

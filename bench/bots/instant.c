/* Takes the first legal action at once, so that a benchmark measures only the referee.
   With an argument, it says that it can have so many games under way. */
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    char *line = NULL;
    size_t capacity = 0;
    int turn = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (strstr(line, "\"type\":\"turn\"")) printf("{\"id\":%d,\"action\":0}\n", ++turn);
        else if (!strstr(line, "\"type\":\"hello\"")) continue;
        else if (count > 1) printf("{\"ready\":true,\"parallel\":%s}\n", arguments[1]);
        else puts("{\"ready\":true}");
        fflush(stdout);
    }
}

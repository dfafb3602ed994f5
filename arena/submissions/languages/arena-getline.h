/* Windows has no getline, with which most C bots read their input. Arena's build there includes this first. */
#include <stdio.h>
#include <stdlib.h>

static inline long arena_getline(char **line, size_t *capacity, FILE *stream) {
    size_t length = 0;
    if (!*line) *capacity = 0;
    for (int letter = 0; letter != '\n' && (letter = getc(stream)) != EOF;) {
        if (length + 2 > *capacity) {
            char *larger = (char *)realloc(*line, 2 * *capacity + 256);
            if (!larger) return -1;
            *line = larger;
            *capacity = 2 * *capacity + 256;
        }
        (*line)[length++] = (char)letter;
    }
    if (!length) return -1;
    (*line)[length] = '\0';
    return (long)length;
}

#define getline arena_getline

/* Just enough JSON to read the referee, whose messages are always well formed. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>

/* A null, like a missing key, is the null pointer. Every function here accepts one. */
typedef struct Json {
    char *key;           /* Its name, if it is in an object. */
    char *text;          /* A string's characters. */
    int number;          /* A number, or 1 for true. */
    int count;           /* Of an array's or an object's items. */
    struct Json **items;
    int *numbers;        /* The items as numbers. */
} Json;

typedef struct {
    int count;
    const int *at;
} Ints;

Json *json_parse(const char *line);
void json_free(Json *json);

const Json *json_get(const Json *object, const char *key);
int json_int(const Json *object, const char *key, int if_null);
const char *json_text(const Json *object, const char *key);
Ints json_ints(const Json *object, const char *key);
bool json_is(const Json *object, const char *key, const char *text);

#endif

/* This small JSON parser reads only the referee's messages, which are always valid. */
#ifndef JSON_H
#define JSON_H

#include <stdbool.h>

/* A null, like a missing key, is the null pointer. Every function here accepts one. */
typedef struct Json {
    char *key;           /* The value's key, if it is in an object. */
    char *text;          /* A string's characters. */
    int number;          /* A whole number, or 1 for true. */
    double real;         /* The same number, with its fraction. */
    int count;           /* The number of items in an array or an object. */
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
double json_real(const Json *object, const char *key, double if_null);
const char *json_text(const Json *object, const char *key);
Ints json_ints(const Json *object, const char *key);
bool json_is(const Json *object, const char *key, const char *text);

#endif

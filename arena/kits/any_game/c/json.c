#include "json.h"

#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory) abort();
    return memory;
}

/* Find the next character that matters. In valid JSON, commas and colons can be skipped like spaces. */
static char peek(const char **at) {
    *at += strspn(*at, " \t\r\n,:");
    return **at;
}

/* Write the character that a \u escape stands for, in UTF-8. The referee never escapes one above U+FFFF. */
static char *write_code_point(char *out, const char *hex_digits) {
    char digits[5] = {0};
    long code = strtol(memcpy(digits, hex_digits, 4), NULL, 16);
    if (code >= 0x800) *out++ = (char)(0xE0 | code >> 12);
    if (code >= 0x80) *out++ = (char)(code >= 0x800 ? 0x80 | (code >> 6 & 0x3F) : 0xC0 | code >> 6);
    *out++ = (char)(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
    return out;
}

static char *read_string(const char **at) {
    static const char escapes[] = "bfnrt", characters[] = "\b\f\n\r\t";
    const char *in = *at + 1, *end = in;
    while (*end != '"') end += *end == '\\' ? 2 : 1;
    char *text = checked(calloc((size_t)(end - in) + 1, 1));
    for (char *out = text; in < end; in++) {
        if (*in != '\\') {
            *out++ = *in;
        } else if (*++in == 'u') {
            out = write_code_point(out, in + 1);
            in += 4;
        } else {
            const char *escape = strchr(escapes, *in);
            *out++ = escape ? characters[escape - escapes] : *in;
        }
    }
    *at = end + 1;
    return text;
}

static void append(Json *parent, char *key, Json *item) {
    size_t count = (size_t)parent->count++;
    parent->items = checked(realloc(parent->items, (count + 1) * sizeof *parent->items));
    parent->numbers = checked(realloc(parent->numbers, (count + 1) * sizeof *parent->numbers));
    parent->items[count] = item;
    parent->numbers[count] = item ? item->number : 0;
    if (item) {
        item->key = key;
    } else {
        free(key);
    }
}

static Json *read_value(const char **at) {
    char first = peek(at);
    if (first == 'n') {
        *at += strlen("null");
        return NULL;
    }
    Json *json = checked(calloc(1, sizeof *json));
    if (first == '"') {
        json->text = read_string(at);
    } else if (first == '{' || first == '[') {
        ++*at;
        while (peek(at) != (first == '{' ? '}' : ']')) {
            char *key = first == '{' ? read_string(at) : NULL;
            append(json, key, read_value(at));
        }
        ++*at;
    } else {
        char *end = NULL;
        long whole = strtol(*at, &end, 10);
        json->number = first == 't' ? 1 : (int)whole;
        json->real = strchr(".eE", *end) ? strtod(*at, NULL) : json->number;
        *at += strcspn(*at, " \t\r\n,]}");
    }
    return json;
}

Json *json_parse(const char *line) {
    return read_value(&line);
}

void json_free(Json *json) {
    if (!json) return;
    for (int i = 0; i < json->count; i++) json_free(json->items[i]);
    free(json->key);
    free(json->text);
    free(json->items);
    free(json->numbers);
    free(json);
}

const Json *json_get(const Json *object, const char *key) {
    for (int i = 0; object && i < object->count; i++) {
        const Json *item = object->items[i];
        if (item && item->key && strcmp(item->key, key) == 0) return item;
    }
    return NULL;
}

int json_int(const Json *object, const char *key, int if_null) {
    const Json *json = json_get(object, key);
    return json ? json->number : if_null;
}

double json_real(const Json *object, const char *key, double if_null) {
    const Json *json = json_get(object, key);
    return json ? json->real : if_null;
}

const char *json_text(const Json *object, const char *key) {
    const Json *json = json_get(object, key);
    return json && json->text ? json->text : "";
}

Ints json_ints(const Json *object, const char *key) {
    const Json *json = json_get(object, key);
    return json ? (Ints){json->count, json->numbers} : (Ints){0, NULL};
}

bool json_is(const Json *object, const char *key, const char *text) {
    return strcmp(json_text(object, key), text) == 0;
}

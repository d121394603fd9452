// The few steps between Jansson and arenas that every JSON format here takes.
#ifndef CUVET_REPORT_JSON_H
#define CUVET_REPORT_JSON_H

#include "ir/arena.h"
#include "ir/error.h"

#include <jansson.h>

// A JSON string of any bytes; NULL for NULL, which json_pack's "o*" leaves out.
json_t *json_text(Arena *arena, const char *text);
// The text of `value`, which is released, with a newline after it.
char *json_finish(Arena *arena, json_t *value, size_t flags);
// On NULL, `error` gives the line and the cause. A repeated key is an error.
json_t *json_parse(const char *text, size_t size_bytes, Error *error);
// The index of a string among `names`, of which some may be NULL; -1 when it is not there.
int json_choice(const json_t *value, const char *const *names, size_t count);
// The value of a number as JSON writes it, whatever the locale; -1 for any other text.
double decimal_value(const char *text);

#endif

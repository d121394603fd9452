#include "report/json.h"

#include "report/source.h"
#include "report/utf8.h"

#include <stdlib.h>
#include <string.h>

json_t *json_text(Arena *arena, const char *text)
{
    return text ? json_string_nocheck(utf8_clean(arena, text)) : NULL;
}

char *json_finish(Arena *arena, json_t *value, size_t flags)
{
    char *dumped = json_dumps(value, flags);
    if (!dumped)
        abort();
    json_decref(value);
    char *text = arena_alloc(arena, strlen(dumped) + 2);
    *stpcpy(text, dumped) = '\n';
    free(dumped);
    return text;
}

json_t *json_parse(const char *text, size_t size_bytes, Error *error)
{
    size_t skipped = size_bytes >= 3 ? source_mark_bytes(text) : 0;
    json_error_t problem;
    json_t *value = json_loadb(text + skipped, size_bytes - skipped, JSON_REJECT_DUPLICATES, &problem);
    if (!value)
        error_set(error, "line %d is not JSON in UTF-8: %s", problem.line, problem.text);
    return value;
}

int json_choice(const json_t *value, const char *const *names, size_t count)
{
    const char *text = json_string_value(value);
    for (size_t i = 0; text && i < count; i++)
        if (names[i] && strcmp(names[i], text) == 0)
            return (int)i;
    return -1;
}

double decimal_value(const char *text)
{
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    const double value = json_is_number(number) ? json_number_value(number) : -1;
    json_decref(number);
    return value;
}

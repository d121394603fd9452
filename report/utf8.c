#include "report/utf8.h"

#include <stdbool.h>
#include <string.h>

// mbrtowc would depend on the locale of the compiler that hosts the plugin.
uint32_t utf8_next(const char **cursor)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return UTF8_REPLACEMENT;
    int following = 1 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t point = bytes[0] & (0x3FU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return UTF8_REPLACEMENT;
        point = point << 6 | (bytes[i] & 0x3F);
    }
    if (point < least[following] || point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
        return UTF8_REPLACEMENT;
    *cursor += following;
    return point;
}

static bool skip_character(const char **cursor)
{
    const char *start = *cursor;
    return utf8_next(cursor) != UTF8_REPLACEMENT || *cursor - start > 1;
}

const char *utf8_clean(Arena *arena, const char *text)
{
    static const char replacement[] = "\xEF\xBF\xBD";
    size_t bad_bytes = 0;
    for (const char *cursor = text; *cursor;)
        bad_bytes += !skip_character(&cursor);
    if (!bad_bytes)
        return text;
    char *clean = arena_alloc(arena, strlen(text) + bad_bytes * sizeof replacement), *end = clean;
    for (const char *cursor = text, *start = text; *cursor; start = cursor)
        end = skip_character(&cursor) ? mempcpy(end, start, (size_t)(cursor - start)) : stpcpy(end, replacement);
    return clean;
}

#include "report/uri.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char scheme[] = "file://";

static bool is_unreserved(unsigned char byte)
{
    return byte < 0x80 && (isalnum(byte) || strchr("-._~/", byte));
}

const char *uri_from_path(Arena *arena, const char *path)
{
    static const char digits[] = "0123456789ABCDEF";
    char *uri = arena_alloc(arena, sizeof scheme + 3 * strlen(path));
    char *end = *path == '/' ? stpcpy(uri, scheme) : uri;
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++) {
        if (is_unreserved(*byte)) {
            *end++ = (char)*byte;
        } else {
            *end++ = '%';
            *end++ = digits[*byte >> 4];
            *end++ = digits[*byte & 15];
        }
    }
    return uri;
}

char *uri_to_path(Arena *arena, const char *uri)
{
    if (strncmp(uri, scheme, strlen(scheme)) == 0)
        uri += strlen(scheme);
    else if (uri[strcspn(uri, ":/")] == ':')
        return NULL;
    char *path = arena_alloc(arena, strlen(uri) + 1);
    for (char *end = path; *uri; uri++, end++) {
        *end = *uri;
        if (*uri != '%')
            continue;
        if (!isxdigit((unsigned char)uri[1]) || !isxdigit((unsigned char)uri[2]))
            return NULL;
        *end = (char)strtol((const char[]){uri[1], uri[2], '\0'}, NULL, 16);
        if (!*end)
            return NULL;
        uri += 2;
    }
    return *path ? path : NULL;
}

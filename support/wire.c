#include "support/wire.h"

#include <string.h>

void wire_put(FILE *stream, const void *data, size_t size_bytes)
{
    (void)fwrite(data, 1, size_bytes, stream);
}

void wire_put_text(FILE *stream, const char *text)
{
    (void)fputc(text != NULL, stream);
    if (text)
        wire_put(stream, text, strlen(text) + 1);
}

void wire_get(const char **next, void *data, size_t size_bytes)
{
    memcpy(data, *next, size_bytes);
    *next += size_bytes;
}

const char *wire_get_text(const char **next)
{
    if (!*(*next)++)
        return NULL;
    const char *text = *next;
    *next += strlen(text) + 1;
    return text;
}

#include "cli/lsp/framing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 4096, MAX_BODY_BYTES = 256 << 20, DECIMAL = 10 };

Frame frame_find(const char *bytes, size_t size_bytes)
{
    static const char gap[] = "\r\n\r\n", name[] = "Content-Length:";
    const char *end = memmem(bytes, size_bytes < MAX_HEADER_BYTES ? size_bytes : MAX_HEADER_BYTES, gap, strlen(gap));
    if (!end)
        return (Frame){.state = size_bytes < MAX_HEADER_BYTES ? FRAME_INCOMPLETE : FRAME_BROKEN};
    char headers[MAX_HEADER_BYTES] = {0}, *rest;
    memcpy(headers, bytes, (size_t)(end - bytes));
    const char *header = strcasestr(headers, name), *digits = header ? header + strlen(name) : "";
    const long long length = strtoll(digits, &rest, DECIMAL);
    if (rest == digits || length < 0 || length > MAX_BODY_BYTES)
        return (Frame){.state = FRAME_BROKEN};
    const size_t start = (size_t)(end - bytes) + strlen(gap);
    return (Frame){size_bytes - start < (size_t)length ? FRAME_INCOMPLETE : FRAME_WHOLE, start, (size_t)length};
}

void frame_send(json_t *message)
{
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *body = json_dumps(message, JSON_COMPACT);
    if (body)
        printf("Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    (void)fflush(stdout);
    free(body);
    json_decref(message);
}

// Hands plain data from a forked copy of this process back to it. Both ends are one program, so nothing is checked, and
// a pointer to what existed before the fork may be sent as it is.
#ifndef CUVET_SUPPORT_WIRE_H
#define CUVET_SUPPORT_WIRE_H

#include <stdio.h>

// The writer checks `stream` for errors. `text` may be NULL.
void wire_put(FILE *stream, const void *data, size_t size_bytes);
void wire_put_text(FILE *stream, const char *text);

// These advance `*next`. A text is not copied.
void wire_get(const char **next, void *data, size_t size_bytes);
const char *wire_get_text(const char **next);

#endif

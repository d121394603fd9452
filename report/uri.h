// Paths as URI references, without the loss of any byte.
#ifndef CUVET_REPORT_URI_H
#define CUVET_REPORT_URI_H

#include "ir/arena.h"

// A relative reference for a relative path, and a file: URI for an absolute one.
const char *uri_from_path(Arena *arena, const char *path);
// NULL when the escapes are damaged or the URI has another scheme.
char *uri_to_path(Arena *arena, const char *uri);

#endif

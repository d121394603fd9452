// Keeps many large texts without keeping them in memory: past a few megabytes they go to a temporary file, and are
// mapped from there.
#ifndef CUVET_SUPPORT_SPOOL_H
#define CUVET_SUPPORT_SPOOL_H

#include "ir/arena.h"

#include <stdbool.h>

typedef struct {
    char *text;
    size_t size_bytes;
} SpoolMapping;

// A zeroed Spool is empty and ready for use.
typedef struct {
    Arena arena;
    bool has_file;
    int descriptor;
    size_t file_bytes;
    LIST(SpoolMapping) mappings;
} Spool;

// A copy with a NUL after it, which lasts until spool_release. When the file cannot be written, it stays in memory.
const char *spool_keep(Spool *spool, const char *text, size_t size_bytes);
// Gives back the memory that reading a kept text took. The text stays valid; any other text is left alone.
void spool_evict(const Spool *spool, const char *text);
void spool_release(Spool *spool);

#endif

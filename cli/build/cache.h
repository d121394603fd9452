// A folder of results, by the digest of all that they depend on. Any number of processes may share it.
#ifndef CUVET_CLI_BUILD_CACHE_H
#define CUVET_CLI_BUILD_CACHE_H

#include "ir/arena.h"

#include <stdbool.h>
#include <stdint.h>

// Zero it, then add each thing that the result depends on.
typedef struct {
    uint64_t low, high;
} Digest;

void digest_add(Digest *digest, const void *data, size_t size_bytes);
void digest_add_text(Digest *digest, const char *text); // may be NULL
const char *digest_text(Arena *arena, Digest digest);

typedef struct {
    const char *folder; // NULL when nothing is kept
    int64_t limit_bytes;
    Digest build; // of this build of cuvet; it is part of every key
} Cache;

// `folder`, or when that is NULL $CUVET_CACHE_DIR, $XDG_CACHE_HOME/cuvet or ~/.cache/cuvet. Nothing is kept when it
// cannot be made. A zeroed Cache keeps nothing too.
Cache cache_open(Arena *arena, const char *folder);
// The entry, followed by a zero byte; NULL when it is missing or damaged.
const char *cache_get(const Cache *cache, Arena *arena, Digest key, size_t *size_bytes);
// A failure leaves no entry, and is not an error.
void cache_put(const Cache *cache, Digest key, const void *data, size_t size_bytes);
// Removes the entries that were used longest ago until the folder fits its limit. Call it once, at the end of a run.
void cache_trim(const Cache *cache);

#endif

// Whether the files that a cached result came from are still as they were. Each file is looked at once in a run.
#ifndef CUVET_CLI_BUILD_FRESHNESS_H
#define CUVET_CLI_BUILD_FRESHNESS_H

#include "ir/arena.h"

#include <stdbool.h>

// A list in the form of support/inputs.h.
typedef struct {
    const char *text;
    size_t size_bytes;
} Inputs;

// Set `arena` and zero the rest.
typedef struct {
    Arena *arena;
    struct KnownFile **buckets;
} Freshness;

bool freshness_holds(Freshness *freshness, Inputs inputs);

#endif

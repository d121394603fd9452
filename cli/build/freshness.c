#include "cli/build/freshness.h"

#include "support/inputs.h"

#include <string.h>

enum { BUCKETS = 8191 };

typedef struct KnownFile {
    InputFile input;
    struct KnownFile *next;
} KnownFile;

static uint64_t current_stamp(Freshness *freshness, InputFile input)
{
    if (!freshness->buckets)
        freshness->buckets = ARENA_ARRAY(freshness->arena, KnownFile *, BUCKETS);
    KnownFile **bucket = &freshness->buckets[inputs_stamp_bytes(input.path, strlen(input.path)) % BUCKETS];
    for (const KnownFile *known = *bucket; known; known = known->next)
        if (known->input.kind == input.kind && strcmp(known->input.path, input.path) == 0)
            return known->input.stamp;
    KnownFile *known = ARENA_NEW(freshness->arena, KnownFile);
    *known = (KnownFile){
        {input.kind, inputs_stamp_file(input.kind, input.path), arena_string(freshness->arena, input.path)}, *bucket};
    *bucket = known;
    return known->input.stamp;
}

bool freshness_holds(Freshness *freshness, Inputs inputs)
{
    const char *next = inputs.text, *end = inputs.text + inputs.size_bytes;
    for (InputFile input; inputs_next(&next, end, &input);)
        if (current_stamp(freshness, input) != input.stamp)
            return false;
    return next == end;
}

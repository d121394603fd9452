// Memory for states: their paths, tries and contents. A probe or a kernel's thread makes many states and leaves none
// behind, so what it has used is taken back and used again.
#ifndef CUVET_ENGINE_SCRATCH_H
#define CUVET_ENGINE_SCRATCH_H

#include "ir/arena.h"

typedef struct {
    Arena *arena;
    LIST(char *) blocks;
    size_t used_bytes, kept_bytes;
} Scratch;

// For small things alone.
void *scratch_copy(Scratch *scratch, const void *data, size_t size_bytes);
// Takes back all that was made since `used_bytes` was `mark`, but for what is kept.
void scratch_rewind(Scratch *scratch, size_t mark);
// Keeps all that has been made so far.
void scratch_keep(Scratch *scratch);

#endif

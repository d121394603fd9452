// Edits to copies of source files.
#ifndef CUVET_RUNTIME_VERIFY_PATCH_H
#define CUVET_RUNTIME_VERIFY_PATCH_H

#include "runtime-verify/tokens.h"

// Set `sources` and zero the rest. All that is made lives in its arena.
typedef struct {
    Sources *sources;
    LIST(const Tokens *) files;
    LIST(struct Change) changes;
    bool counts_barriers; // also those in the toolkit's headers; see kernels/probe_race.cuh
} Patch;

// NULL when the file cannot be read.
const Tokens *patch_tokens(Patch *patch, const char *path);
Piece patch_piece(Patch *patch, Range at);

// Wraps nest as their pieces do. Of two around one piece, the earlier is the outer.
void patch_wrap(Patch *patch, Piece piece, const char *before, const char *after);
void patch_replace(Patch *patch, Piece piece, const char *text);
void patch_insert_after(Patch *patch, const Tokens *tokens, size_t index, const char *text);

bool patch_changes(const Patch *patch, const char *path);
// The file's text with its changes.
const char *patch_apply(Patch *patch, const SourceFile *file, size_t *size_bytes);

#endif

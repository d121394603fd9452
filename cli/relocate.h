// Points IR at source files that have moved since it was written.
#ifndef CUVET_CLI_RELOCATE_H
#define CUVET_CLI_RELOCATE_H

#include "ir/text.h"

// Of a file, or of a folder and all under it.
typedef struct {
    const char *from, *to;
} Move;

typedef LIST(Move) Moves;

// Where the first move that covers `path` takes it; `path` itself when none does.
const char *relocate_path(Arena *arena, Moves moves, const char *path);
// ir_parse_into, with every path moved.
const IrUnit *relocate_parse(IrPool *pool, IrDetail detail, Moves moves, const char *text, Error *error);

#endif

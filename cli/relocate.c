#include "cli/relocate.h"

#include "support/file.h"

#include <string.h>

typedef struct {
    Arena scratch;
    Moves moves;
} Relocation;

const char *relocate_path(Arena *arena, Moves moves, const char *path)
{
    for (size_t i = 0; path && i < moves.count; i++) {
        const char *inside = path_inside(moves.items[i].from, path);
        if (inside)
            return path_join(arena, moves.items[i].to, inside);
        if (strcmp(path, moves.items[i].from) == 0)
            return moves.items[i].to;
    }
    return path;
}

static const char *move_file(void *context, const char *path)
{
    Relocation *relocation = context;
    return relocate_path(&relocation->scratch, relocation->moves, path);
}

const IrUnit *relocate_parse(IrPool *pool, IrDetail detail, Moves moves, const char *text, Error *error)
{
    Relocation relocation = {.moves = moves};
    pool->move_file = move_file;
    pool->context = &relocation;
    const IrUnit *unit = ir_parse_into(pool, detail, text, strlen(text), error);
    pool->move_file = NULL;
    pool->context = NULL;
    arena_release(&relocation.scratch);
    return unit;
}

#include "cli/relocate.h"

#include "support/file.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Moves moves;
    const char *last_from, *last_to; // neighbouring nodes nearly always share a file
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

static void move(Relocation *relocation, const char *const *path)
{
    if (*path != relocation->last_from) {
        relocation->last_from = *path;
        relocation->last_to = relocate_path(relocation->arena, relocation->moves, *path);
    }
    *(const char **)path = relocation->last_to;
}

static void move_node(Relocation *relocation, const IrNode *node)
{
    if (!node)
        return;
    move(relocation, &node->at.file);
    for (uint32_t i = 0; i < node->count; i++)
        move_node(relocation, node->operands[i]);
}

static void move_function(Relocation *relocation, const IrFunction *function)
{
    if (!function)
        return;
    move(relocation, &function->at.file);
    for (uint32_t i = 0; i < function->slot_count; i++)
        move(relocation, &function->slots[i].at.file);
    move_node(relocation, function->body);
}

void relocate_unit(Arena *arena, Moves moves, const IrUnit *unit)
{
    if (!moves.count)
        return;
    Relocation relocation = {.arena = arena, .moves = moves};
    const IrModule *module = &unit->module;
    move(&relocation, &module->file);
    for (size_t i = 0; i < module->functions.count; i++)
        move_function(&relocation, module->functions.items[i]);
    for (size_t i = 0; i < module->globals.count; i++) {
        move(&relocation, &module->globals.items[i]->at.file);
        move_function(&relocation, module->globals.items[i]->initialiser);
    }
    for (size_t i = 0; i < unit->omissions.count; i++)
        move(&relocation, &unit->omissions.items[i].at.file);
}

#include "ir/twins.h"

#include <stdlib.h>
#include <string.h>

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const IrEntry *)left)->symbol, ((const IrEntry *)right)->symbol);
}

void ir_index_sort(IrIndex *index)
{
    if (index->count)
        qsort(index->items, index->count, sizeof(IrEntry), compare_entries);
}

void *ir_index_find(const IrIndex *index, const char *symbol)
{
    const IrEntry *entry = index->count ? bsearch(&(IrEntry){.symbol = symbol}, index->items, index->count,
                                                  sizeof(IrEntry), compare_entries)
                                        : NULL;
    return entry ? entry->meaning : NULL;
}

static const IrNode *rename_node(Arena *arena, const IrNode *node, IrRenamer *renamer, void *context)
{
    IrNode copy = *node;
    if (node->op == IR_FUNCTION || node->op == IR_GLOBAL)
        copy.text = renamer(context, node);
    for (uint32_t i = 0; i < node->count; i++) {
        const IrNode *operand = rename_node(arena, node->operands[i], renamer, context);
        if (operand == node->operands[i])
            continue;
        if (copy.operands == node->operands)
            copy.operands =
                (const IrNode **)arena_copy(arena, (const void *)node->operands, node->count * sizeof(IrNode *));
        copy.operands[i] = operand;
    }
    return copy.text == node->text && copy.operands == node->operands ? node : arena_copy(arena, &copy, sizeof copy);
}

IrFunction *ir_rename_in(Arena *arena, const IrFunction *function, IrRenamer *renamer, void *context)
{
    IrFunction *copy = arena_copy(arena, function, sizeof *function);
    if (function->body)
        copy->body = rename_node(arena, function->body, renamer, context);
    return copy;
}

bool ir_is_device_function(const IrFunction *function)
{
    return function->is_kernel || function->on_device;
}

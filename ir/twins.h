// What the two halves of ir/passes.h share.
#ifndef CUVET_IR_TWINS_H
#define CUVET_IR_TWINS_H

#include "ir/ir.h"

#define IR_TWIN_SUFFIX ".device-pass"

typedef struct {
    const char *symbol;
    void *meaning;
} IrEntry;

// Push the entries, sort, then look up.
typedef LIST(IrEntry) IrIndex;
void ir_index_sort(IrIndex *index);
// NULL when the symbol is not there.
void *ir_index_find(const IrIndex *index, const char *symbol);

// Gives the symbol that a FUNCTION or GLOBAL node is to name: its own `text`, for no change.
typedef const char *IrRenamer(void *context, const IrNode *node);
// A copy, which shares the subtrees in which nothing changes.
IrFunction *ir_rename_in(Arena *arena, const IrFunction *function, IrRenamer *renamer, void *context);

bool ir_is_device_function(const IrFunction *function);

#endif

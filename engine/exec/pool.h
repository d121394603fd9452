// Recognises a bump allocator at work, so that each piece that it hands out has an extent of its own.
#ifndef CUVET_ENGINE_POOL_H
#define CUVET_ENGINE_POOL_H

#include "engine/exec/machine.h"

// The unit in bytes of the cursor that the function moves on by an argument, if it returns a pointer computed from
// that cursor; else 0.
int64_t pool_cursor_unit(const IrFunction *function);
// `result` with its extent, when the journal from `first_write` on has moved a cursor over it since `before`.
Value pool_piece(Machine *machine, const IrNode *call, Value result, int64_t unit, State before, size_t first_write);

#endif

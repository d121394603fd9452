// Calls: inlining what is in view, and forgetting what the rest could touch.
#ifndef CUVET_ENGINE_CALL_H
#define CUVET_ENGINE_CALL_H

#include "engine/exec/machine.h"

Value eval_call(Machine *machine, const IrNode *node);
Value eval_opaque(Machine *machine, const IrNode *node);
// Runs the routine's body. `node` is NULL for an initialiser, and missing arguments are unknown.
Value call_routine(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count);
// Gives up the current path at `node`. `why` is NULL when the steps are spent.
void call_abandon(Machine *machine, const IrNode *node, const char *why);

#endif

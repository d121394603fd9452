// Checks the arguments of runtime calls. Each refusal here has been seen on a GPU; tests/idioms/refusals.bug.cu tries
// them.
#ifndef CUVET_ENGINE_API_REFUSALS_H
#define CUVET_ENGINE_API_REFUSALS_H

#include "engine/api/api.h"
#include "engine/trace/refusal.h"

// Runs the call's row, unless the call is sure to be refused.
Value refusals_run(Machine *machine, const ApiCall *call);
// A new Refusal's `is_noticed`; NULL in a probe.
Term *refusals_notice(Machine *machine);
// Leaves an event for a call of `function` that may be refused. Returns when the program gets an error from it, which a
// witness takes to be never, so that the code after a refused call is checked as it was meant.
Term *refusals_emit(Machine *machine, const IrNode *node, const char *function, Refusal refusal);

#endif

// Calls that are not run. Each forgets all that the callee could change, and opens the functions that it could enter.
#ifndef CUVET_ENGINE_HAVOC_H
#define CUVET_ENGINE_HAVOC_H

#include "engine/exec/machine.h"

// A function with no body in view. `routine` is NULL when the callee is not known, or `node` is an OPAQUE.
Value havoc_unseen(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count);
// A function with a body, by the summary of its effects.
void havoc_effects(Machine *machine, Routine *routine, const Value *arguments, size_t count);
// Code that is not in view can change the variables that it can name, and the device's settings.
void havoc_globals(Machine *machine);
void havoc_device(Machine *machine);
// Lets the libraries whose names start as `library` does use the addresses that they were lent.
void havoc_loans(Machine *machine, const char *library);

#endif

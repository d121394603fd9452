// Lists what a launch is given through memory: the members of its aggregate arguments, and what its thread loads.
// Only reproducers read the list, so a gap in it changes no finding.
#ifndef CUVET_ENGINE_GIVEN_H
#define CUVET_ENGINE_GIVEN_H

#include "engine/exec/machine.h"

// `holder` is at `pointer`. It does nothing outside a kernel.
void given_note_load(Machine *machine, const Object *holder, Value pointer, IrType type, Value value);
void given_note_members(Machine *machine, Launch *launch, Object *copy);

#endif

// The object that a method with no caller in view is called on. A constructor has made it, and any of the class's
// methods may have run since, so what none of them changes is still as the constructor left it.
#ifndef CUVET_ENGINE_RECEIVER_H
#define CUVET_ENGINE_RECEIVER_H

#include "engine/exec/machine.h"

// Runs the entry, on such an object if it is a method of a class whose constructors allocate.
void receiver_run_entry(Machine *machine, Routine *entry);

#endif

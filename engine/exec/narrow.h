// A load at a place that varies gives a choice between the writes that it may see, and data where there is none.
#ifndef CUVET_ENGINE_EXEC_NARROW_H
#define CUVET_ENGINE_EXEC_NARROW_H

#include "engine/exec/machine.h"

// The value without the data that the path shows it never to be.
Value narrow_to_known(Machine *machine, Value value);

#endif

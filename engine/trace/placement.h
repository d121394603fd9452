// Where objects lie, as far as alignment goes.
#ifndef CUVET_ENGINE_TRACE_PLACEMENT_H
#define CUVET_ENGINE_TRACE_PLACEMENT_H

#include "engine/trace/event.h"

enum {
    PLACEMENT_PERIOD = 256, // the alignment of the runtime's allocations; nothing is tracked of an address beyond it
    PLACEMENT_WIDEST_ACCESS = 16,
};

// The name of every unknown value that is computed from an address.
extern const char placement_lost[];

// What the object's address is sure to be a multiple of; 1 for memory that unseen code has placed.
int64_t placement_alignment(const Object *object);
// The address of a static shared variable modulo `period`, in the layout that ptxas gives the launch's variables; -1
// when that depends on an order that is not known.
int64_t placement_in_shared(const Launch *launch, const Object *variable, int64_t period);

#endif

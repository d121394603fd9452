// Turns an access round: which thread, in which iteration, touches a given byte? That has an answer when the address is
// a number whose digits are the indices, as `row * width + column` is. Any other access may touch all of its range.
#ifndef CUVET_ENGINE_TRACE_FOOTPRINT_H
#define CUVET_ENGINE_TRACE_FOOTPRINT_H

#include "engine/solve/solver.h"
#include "engine/trace/event.h"

// Conditions on the byte, which mention no thread and none of the iterations that were left free.
typedef struct {
    Term *may;      // holds of each byte that is touched, as long as no 32-bit index wraps around
    Term *starts;   // holds only of bytes at which an access is sure to start
    Bindings owner; // the indices of that access
    bool is_unique; // no two threads touch one byte
} Footprint;

// The iterations of the event's loops from `first_free` on are left free.
Footprint footprint_of(Solver *solver, const Event *event, size_t first_free, Term *byte);

#endif

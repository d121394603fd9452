// The lanes of a warp, as terms over one thread's indices.
#ifndef CUVET_ENGINE_TRACE_LANES_H
#define CUVET_ENGINE_TRACE_LANES_H

#include "engine/trace/event.h"

// One call of a function that takes a mask of lanes.
struct Exchange {
    const char *name;
    Term *mask;
    Term *parting;      // the conditions on the way to it that the lanes of a warp may not agree on
    Term *width;        // the rest is NULL unless it is a shuffle
    Term *source;       // the lane that it reads
    Term *reads_absent; // that lane takes no part
};

// The thread's position in its block. NULL when the block's shape leaves open which threads share a warp.
Term *lanes_rank(Terms *terms, const Launch *launch);
Term *lanes_own(Terms *terms, const Launch *launch);
// The term as it is for the thread of the same warp that is `distance` lanes further on.
Term *lanes_move(Terms *terms, const Launch *launch, Term *term, Term *distance);
// The term as it is for lane `lane` of the block's warp `warp`.
Term *lanes_place(Terms *terms, const Launch *launch, Term *term, Term *warp, Term *lane);
// That the thread is the first of its warp, and the condition holds: a far simpler question for a solver.
Term *lanes_in_first(Terms *terms, const Launch *launch, Term *condition);
Term *lanes_named(Terms *terms, Term *mask, Term *lane);

#endif

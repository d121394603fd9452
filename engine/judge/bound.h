// Bounds a term over all threads and iterations of a launch, by values that the user has names for.
#ifndef CUVET_ENGINE_JUDGE_BOUND_H
#define CUVET_ENGINE_JUDGE_BOUND_H

#include "engine/solve/solver.h"
#include "engine/trace/event.h"

// The bounds hold where the event happens, given what is recorded here.
typedef struct {
    Solver *solver;
    const Trace *trace;
    const Event *event;
    TermList guards;       // each is at most zero
    TermList not_negative; // named values that are taken to be so
    bool ignores_wraps;    // some arithmetic is taken to fit its type
    size_t steps;
} Bounding;

void bound_start(Bounding *bounding, Solver *solver, const Trace *trace, const Event *event);
// The term without wrap-around, and without the cases for negative operands that cannot be.
Term *bound_simplify(Bounding *bounding, Term *term);
// These take a simplified term. NULL, or false, when nothing is found.
Term *bound_above(Bounding *bounding, Term *term);
bool bound_is_natural(Bounding *bounding, Term *term);
// Whether all threads agree on it, and it can be written in the user's names.
bool bound_is_named(const Bounding *bounding, Term *term);

#endif

// Whether an access is aligned. A pointer from unseen code is taken to be aligned for the type that it is passed as.
#ifndef CUVET_ENGINE_JUDGE_ALIGNMENT_H
#define CUVET_ENGINE_JUDGE_ALIGNMENT_H

#include "engine/solve/solver.h"
#include "engine/trace/event.h"

// The address of the access modulo the alignment that it needs, when a start that is not known is taken to be aligned.
Term *alignment_excess(Terms *terms, const Event *access);
// When it is misaligned, wherever unseen code has placed its object.
Term *alignment_fault(Solver *solver, const Event *access);
// What must be given for it to be aligned, in the user's names. Empty for nothing, and NULL when there is no proof.
const char *alignment_need(Solver *solver, const Trace *trace, const Event *access);

#endif

// States when an access is safe, in the user's own names: "'x' holds at least 4 * n bytes".
#ifndef CUVET_ENGINE_JUDGE_NEED_H
#define CUVET_ENGINE_JUDGE_NEED_H

#include "engine/judge/bound.h"
#include "engine/trace/event.h"

// A condition under which every thread's access stays in its object, in the arena of the terms. NULL when none is
// found, or when the one that is found cannot hold.
const char *need_of(Solver *solver, const Trace *trace, const Event *access);
// A term for which bound_is_named holds.
const char *need_spell(const Bounding *bounding, Term *term);

#endif

// The cheap decision procedure: case splits over linear rows, with a few products of constraints.
#ifndef CUVET_ENGINE_LINEAR_H
#define CUVET_ENGINE_LINEAR_H

#include "engine/term/term.h"

typedef struct Linear Linear;

// Lives in the arena of `terms`.
Linear *linear_new(Terms *terms);
// True when the conditions cannot all hold. False proves nothing. Cases of earlier conditions are split first.
bool linear_refute(Linear *linear, Term *const *conditions, size_t count, size_t effort);
// The effort of all calls so far.
size_t linear_work(const Linear *linear);

#endif

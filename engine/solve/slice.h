// The part of a long condition that bears on a question.
#ifndef CUVET_ENGINE_SLICE_H
#define CUVET_ENGINE_SLICE_H

#include "engine/term/term.h"

// Appends the conjuncts of `context` that share a symbol with `seed`, directly or through one another, the nearest
// first. With `loosely`, an iteration count that is only an operand of another symbol links nothing.
void slice_into(Terms *terms, Arena *arena, Term *context, Term *seed, bool loosely, TermList *out);
// Their conjunction.
Term *slice_of(Terms *terms, Term *context, Term *seed, bool loosely);

#endif

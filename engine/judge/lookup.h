// Settles what the solver only knows the range of, but what can be worked out: entries of known tables, and the slots
// that an atomic cursor gives out.
#ifndef CUVET_ENGINE_JUDGE_LOOKUP_H
#define CUVET_ENGINE_JUDGE_LOOKUP_H

#include "engine/judge/judge.h"

// For a query that `ask` has left undecided. Undecided too when it has no such symbol.
Witness lookup_ask(Solver *solver, const Query *query, Witness (*ask)(Solver *solver, const Query *query));

#endif

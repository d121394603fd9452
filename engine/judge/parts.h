// What the files that answer a query share.
#ifndef CUVET_ENGINE_JUDGE_PARTS_H
#define CUVET_ENGINE_JUDGE_PARTS_H

#include "engine/judge/choosers.h"

// A query without what a witness may not rest on.
typedef struct {
    Term *fault;
    Term *device; // that, and the thread's way to it
    Term *reach;  // some thread gets to its place, or would but for an option
    Term *host;   // the conditions on the host that bear on those
    Term *rest;   // the host's other conditions, as far as they are about known symbols
} Parts;

Term *parts_whole(Terms *terms, const Parts *parts);
Parts parts_substitute(Terms *terms, const Parts *parts, const Bindings *bindings);
// Gives the symbol the value, or the nearest one in its range.
void bind_symbol(Terms *terms, Bindings *bindings, Term *symbol, Wide value);

// Values under which all parts hold, followed by `given`.
bool witness_find(Solver *solver, const Query *query, const Parts *parts, const Bindings *given, Witness *witness);
// Turns any model into the one that a reader expects: round inputs, and the first thread that fails.
void witness_simplify(Solver *solver, const Query *query, Term *formula, Bindings *model);

// Adds values that the host accepts for what else a caller passes, since a finding shows those too.
void witness_complete(Solver *solver, Term *host_path, Witness *witness);

// As witness_find, for parts that may multiply inputs or open values with one another.
bool inputs_find_witness(Solver *solver, const Query *query, const Parts *parts, const Bindings *given,
                         Witness *witness);
// Whether one of the term's inputs may ordinarily be so large that arithmetic wraps or a limit is passed.
bool inputs_reach_limits(Terms *terms, Term *term);
// The condition that the inputs are ordinary.
Term *inputs_are_ordinary(Solver *solver, const Query *query, const Parts *parts);

// Tries a few round callers, which settles most questions cheaply. True when one of them may pass; else `failing` is
// one that fails, or stays empty. That proves nothing of the others.
bool callers_seed_passes(Solver *solver, const Parts *parts, Bindings *failing);
// Whether there is a caller that gets to the fault's place without wrapping, and for which no thread fails. The parts
// have no inputs left.
Answer callers_find_passing(Solver *solver, const Parts *parts);

#endif

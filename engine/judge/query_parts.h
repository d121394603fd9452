// What the files that answer a query share.
#ifndef CUVET_ENGINE_QUERY_PARTS_H
#define CUVET_ENGINE_QUERY_PARTS_H

#include "engine/judge/query.h"

// A query without what a witness may not rest on.
typedef struct {
    Term *fault;
    Term *way;    // the thread's way to it
    Term *device; // both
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

// As witness_find, for parts that may multiply inputs or open values with one another.
bool inputs_find_witness(Solver *solver, const Query *query, const Parts *parts, const Bindings *given,
                         Witness *witness);
// The condition that the inputs are ordinary.
Term *inputs_are_ordinary(Solver *solver, const Query *query, const Parts *parts);

// Code that is not in view may keep any contract, so a fault counts only if every sample of what it could pass fails.
// `chosen` gets one such sample.
bool fails_for_every_caller(Solver *solver, const Query *query, const Parts *parts, Bindings *chosen);

#endif

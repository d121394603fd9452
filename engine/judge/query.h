// Asks whether a fault can happen, and answers with a witness that rests on nothing unknown.
#ifndef CUVET_ENGINE_QUERY_H
#define CUVET_ENGINE_QUERY_H

#include "engine/solve/solver.h"

typedef enum { OUTCOME_IMPOSSIBLE, OUTCOME_UNDECIDED, OUTCOME_LATENT, OUTCOME_POSSIBLE, OUTCOME_CERTAIN } Outcome;

typedef enum {
    ASK_PLAIN = 0,
    ASK_DATA_PATH = 1 << 0,   // a witness may choose the data that the path tests
    ASK_DATA_FAULT = 1 << 1,  // and the data that the fault itself depends on
    ASK_DATA_BOUNDS = 1 << 2, // and data that the path compares with an index, such as a loop's bound
    ASK_ANY_DATA = ASK_DATA_PATH | ASK_DATA_FAULT | ASK_DATA_BOUNDS,
    ASK_LIMIT = 1 << 3,      // the fault is a size past a limit, so an input that causes it is an extreme one
    ASK_WHOLE_WARP = 1 << 4, // a block size that is not in view is at least a warp
    ASK_NO_SAMPLES = 1 << 5, // values that the host lost track of leave it undecided
    ASK_LATENT = 1 << 6,     // a caller could put it right by means that are not in the query, so it is latent at most
} AskFlag;

typedef struct {
    Term *path, *host_path; // the first may leave out what of the second is beside the point
    Term *fault;
    Term *size, *amount;  // the bytes of the object at fault, and of a copy that the host makes; either may be NULL
    unsigned flags;       // AskFlag
    bool wants_latent;    // else a latent fault is undecided
    bool is_repeat;       // nobody will read the witness, so any will do
    Term *argument_count; // argc, or NULL
} Query;

typedef struct {
    Outcome outcome;
    Bindings values;
    bool was_sampled; // lost values were tried, which is costly
} Witness;

// Undecided does not mean that a harder attempt at a proof would fail.
Witness query_ask(Solver *solver, const Query *query);
// The term's value in the witness; a symbol that the witness leaves open takes a typical one.
Wide witness_value(Terms *terms, const Witness *witness, Term *term);
// The strongest condition at hand that implies `condition` and is free of the SymbolKinds `hidden`.
Term *query_whatever(Terms *terms, Term *condition, unsigned hidden);
// The same for data, in those conjuncts that compare data with an index. Such data is a count, which has a contract.
Term *query_whatever_bounds(Terms *terms, Term *path);

#endif

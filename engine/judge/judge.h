// The judge decides whether a fault that a rule states can happen, and how sure that is. A rule says what goes wrong
// and what kind of fault that is; the tables in choosers.c say who chooses each symbol. The thread and the user choose
// for the fault, unseen code chooses against it, and nobody chooses what the analysis has lost.
//
// Its invariant: a witness has been checked by evaluation and rests on nothing unknown, and "possible" has been proved
// for every caller that gets to the fault. It errs towards silence: what it cannot settle is latent or undecided. An
// answer depends on the question and on the solver's budget, whose end is reported. What was asked before counts only
// in that Z3 is not asked the like of what it has kept failing on.
#ifndef CUVET_ENGINE_JUDGE_JUDGE_H
#define CUVET_ENGINE_JUDGE_JUDGE_H

#include "engine/solve/solver.h"

typedef enum { OUTCOME_IMPOSSIBLE, OUTCOME_UNDECIDED, OUTCOME_LATENT, OUTCOME_POSSIBLE, OUTCOME_CERTAIN } Outcome;

typedef enum {
    FAULT_BUFFER_BOUNDS,  // an access or a copy leaves a buffer
    FAULT_FAR_BOUNDS,     // and lands far beyond its edge
    FAULT_ARRAY_BOUNDS,   // an access leaves a shared or local array
    FAULT_SURPLUS_THREAD, // a thread past the launcher's count uses a buffer whose size is not in view
    FAULT_LIMIT,          // a size is past the limit of a device or a type
    FAULT_TABLE_LIMIT,    // and it comes from an index in a table, which may be any that the tensor has
    FAULT_NO_WORK,        // a launch has no threads, as a batch of tensors is empty
    FAULT_LAYOUT,         // a tensor's elements are not where a kernel looks for them
    FAULT_IN_CODE,        // the code is wrong wherever it is reached
    FAULT_OMISSION,       // a precaution is missing, which does harm only when something else goes wrong
    FAULT_LIFETIME,
    FAULT_NULL,
    FAULT_SPACE,
    FAULT_UNSET,     // a variable is used before it is set
    FAULT_UNWRITTEN, // memory is read before anything writes it
    FAULT_HEAP,      // the device heap leaks or runs out
    FAULT_HEAP_RISK, // it may run out, for all that is known of the demand
    FAULT_DIVERGENCE,
    FAULT_RACE,
    FAULT_ELECTED_RACE, // a test of data may single out one of the threads
    FAULT_SCATTER_RACE, // indices from data may be a permutation
    FAULT_STREAM_RACE,
    FAULT_NEVER_WRITTEN, // a buffer is read of which nothing at all was written
    FAULT_FILTERED_OUT,  // or an element that is written only when its datum passes a test
    FAULT_KIND_COUNT,
} FaultKind;

typedef struct {
    FaultKind kind;
    Term *fault;
    Term *path, *host_path; // the first may leave out what of the second is beside the point
    // The rest may be left zero.
    Term *earlier_path;    // to an earlier event of the launch at the same place, as in an unrolled loop
    Term *size, *amount;   // the bytes of the object at fault, and of a copy that the host makes
    Term *block_threads;   // of a launch that is in view
    TermList unseen_shape; // the sizes of the grid and the block, when no launch is in view
    Term *argument_count;  // argc
    bool is_guess;         // the object is only one that the pointer may point to, so the fault is latent at most
    bool seeks_latent;     // asks only whether the fault can happen at all; else a latent one is undecided
    bool is_repeat;        // nobody will read the witness, so any will do
} Query;

typedef struct {
    Outcome outcome;
    Bindings values;
} Witness;

// Undecided does not mean that a harder attempt at a proof would fail.
Witness judge_ask(Solver *solver, const Query *query);
// The term's value in the witness; a symbol that the witness leaves open takes a typical one.
Wide witness_value(Terms *terms, const Witness *witness, Term *term);

#endif

// Decides conditions: intervals first, then linear reasoning, then Z3. Effort is counted, never timed.
#ifndef CUVET_ENGINE_SOLVER_H
#define CUVET_ENGINE_SOLVER_H

#include "engine/solve/linear.h"
#include "engine/solve/memo.h"
#include "engine/term/map.h"

// What may serve one solver after another. A zeroed one is ready.
typedef struct {
    Smt smt;
    Memo memo;
} SolverStore;

typedef struct {
    Terms *terms;
    Linear *linear;
    SolverStore *store;
    size_t other_effort; // than that of the terms and of linear reasoning
    size_t smt_failures;
    Map stubborn_outlines; // how often in a row Z3 or a search has failed on each
    Bindings presumptions; // each from a path to a condition
    size_t effort_limit;
    bool only_proves;
    bool exhausted; // the budget is spent, and answers are "unknown"
} Solver;

// `store` is borrowed.
void solver_init(Solver *solver, Terms *terms, SolverStore *store);
void solver_store_release(SolverStore *store);
// Whether `condition` is impossible given `context`, by cheap means alone. False proves nothing.
bool solver_refutes(Solver *solver, Term *context, Term *condition);
// The same, with the little effort that a simplification is worth.
bool solver_refutes_at_a_glance(Solver *solver, Term *context, Term *condition);
// A glance, and then a search through the values of a few small symbols.
bool solver_refutes_by_ranges(Solver *solver, Term *condition);
// As solver_refutes, with Z3 as the last resort.
bool solver_refutes_hard(Solver *solver, Term *context, Term *condition);
// Looks for values under which `condition` holds; a yes has been checked by evaluation.
Answer solver_find(Solver *solver, Term *condition, Bindings *model);
// Runs a search that asks many questions about the conditions alone, unless the outcome of its like is known.
typedef Answer (*SolverSearch)(Solver *solver, Term *const *conditions);
Answer solver_search(Solver *solver, Term *const *conditions, size_t count, SolverSearch search);
// The work so far, in units of about a tenth of a microsecond.
size_t solver_effort(const Solver *solver);
// Starts a budget of its own for what follows, which only seeks proofs; `exhausted` no longer changes.
void solver_allow_proofs(Solver *solver);
// Starts a budget of this size for what follows.
void solver_allow(Solver *solver, size_t effort);
// Notes that a sound program keeps to `condition` on `path`. No answer rests on that.
void solver_presume(Solver *solver, Term *path, Term *condition);
// What was noted on the way to `path`.
Term *solver_presumptions(Solver *solver, Term *path);
// What is known of the symbols in `condition`.
Term *solver_facts(Solver *solver, Term *condition);

#endif

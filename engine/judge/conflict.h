// Finds the pairs of accesses that two threads of a launch may make to one address, one of them writing, with nothing
// to order them. Each comes as a question for judge_ask. What is not modelled counts as order, so it errs towards none.
#ifndef CUVET_ENGINE_JUDGE_CONFLICT_H
#define CUVET_ENGINE_JUDGE_CONFLICT_H

#include "engine/judge/judge.h"
#include "engine/judge/threads.h"
#include "ir/gpu.h"

typedef LIST(const Event *) Events;

typedef struct {
    const Event *first, *second; // in the order of the trace; the second is made by the first thread's twin
    const Event *barriers[2];    // the block's last barrier before each; NULL at the kernel's start
    Term *second_offset;
    const Event *asked; // `first`, with the path under which to ask
    Term *fault;
    FaultKind kind;
} Conflict;

typedef struct Conflicts Conflicts;

// The accesses of one launch without those of the objects in which each byte plainly belongs to one thread.
Events conflicts_sift(Solver *solver, Events accesses);
// A search among some accesses of one launch, which are in order and have phases. The twins say whether the threads
// are of one block or of two. It lives in the arena of the terms.
Conflicts *conflicts_start(Solver *solver, Twins *twins, const Gpu *gpu, Events accesses);
// Neighbours come first: a missing barrier is between them, and the budget may not last. The work that the caller does
// with the solver counts towards that budget.
bool conflicts_next(Conflicts *search, Conflict *conflict);
// Leaves out the further pairs that the same missing barrier explains: those on this object after either barrier.
void conflicts_dismiss(Conflicts *search, const Conflict *conflict);
// Whether a budget left pairs out.
bool conflicts_were_cut(const Conflicts *search);

#endif

// Threads share global memory on purpose in many ways that rest on a contract: flags, scatters, locks and tickets. This
// tells those from the conflicts that no contract excuses, and errs towards a contract.
#ifndef CUVET_ENGINE_JUDGE_INTENT_H
#define CUVET_ENGINE_JUDGE_INTENT_H

#include "engine/judge/judge.h"
#include "engine/trace/event.h"

// Whether all the threads of a launch mean one same piece of global memory by the access's object.
bool access_is_global(const Event *access);
// What the access stores, with each sum of data as its loop's first round leaves it. Threads that differ there have
// different sums.
Term *stored_for_comparing(Terms *terms, const Event *store);
// For two accesses of one launch, in order.
bool conflict_is_intended(Terms *terms, const Event *first, const Event *second, bool across_blocks);

// The first writes, its thread raises a signal, and the second reads, in a kernel that has no fence. Then the signal
// orders nothing, and the second's path is what it would be once the signal has come.
bool is_unfenced_handover(const Event *first, const Event *second);
Term *path_once_signalled(Terms *terms, Term *path);

typedef struct {
    const Event *first, *second;
    Term *other_path, *other_offset; // of the second, as the other thread makes it
    Term *other_place;               // of that thread along the grid's first axis
    bool across_blocks;
} Pairing;

// The kind of question to ask. `fault` gains what that kind does not see to.
FaultKind conflict_kind(Terms *terms, const Pairing *pairing, Term **fault);

#endif

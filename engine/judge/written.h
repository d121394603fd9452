// Finds reads of a block's memory that no thread of the block has written. That is a statement about all threads, so
// the addresses are worked out, in one block of each kind. Whatever may be written counts as written.
#ifndef CUVET_ENGINE_JUDGE_WRITTEN_H
#define CUVET_ENGINE_JUDGE_WRITTEN_H

#include "engine/solve/solver.h"
#include "engine/trace/event.h"

typedef struct {
    Solver *solver;
    const Launch *launch;
    const Object *object;
    void *context;
    // An access whose address is not to be trusted. As a write it covers the whole object; as a read it is passed over.
    bool (*is_wild)(void *context, const Event *access);
    // `where` singles out one thread that makes the read and uses what it gets. True ends the search.
    bool (*on_unwritten)(void *context, const Event *read, Term *where);
} WrittenSearch;

// Whether all that the launch writes to shared memory is in its events.
bool written_is_in_view(Terms *terms, const Launch *launch);
// False when a budget left reads out.
bool written_search(const WrittenSearch *search);

#endif

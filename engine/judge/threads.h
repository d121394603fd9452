// The other threads of a block: one of them as symbols, or all of them by value.
#ifndef CUVET_ENGINE_JUDGE_THREADS_H
#define CUVET_ENGINE_JUDGE_THREADS_H

#include "engine/term/map.h"
#include "engine/term/walk.h"
#include "engine/trace/event.h"

// The second thread's symbol for each thread and iteration symbol. `by_symbol` starts empty.
typedef struct {
    Terms *terms;
    Map by_symbol;
    bool spans_grid; // the second thread has a block of its own
} Twins;

// The term as another thread of the block sees it, at its own iterations of the event's loops, or at the same ones when
// `event` is NULL.
Term *twin_of(Twins *twins, const Launch *launch, const Event *event, Term *term);
Term *block_threads(Terms *terms, const Launch *launch);
// The thread's position in its block.
Term *thread_rank(Terms *terms, const Launch *launch);

// Runs through every combination of values of some symbols, with others fixed; the rest stay open.
typedef struct {
    Bindings fixed;
    Term *symbols[12];
    int64_t values[12];
    size_t count;
    bool has_started;
} Sweep;

void sweep_fix(Terms *terms, Sweep *sweep, Term *symbol, int64_t value);
// False when the sweep is full. A constant adds nothing.
bool sweep_add(Sweep *sweep, Term *symbol);
// Saturates.
int64_t sweep_size(const Sweep *sweep);
// Moves to the next combination, under which term_evaluate then works. After the last it returns false and starts over.
bool sweep_next(Terms *terms, Sweep *sweep);

#endif

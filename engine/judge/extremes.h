// The least and the greatest value that a term takes over all threads and iterations of a launch, for the inputs of a
// witness. It halves ranges and evaluates, so it spends none of the solver's budget and changes no finding.
#ifndef CUVET_ENGINE_JUDGE_EXTREMES_H
#define CUVET_ENGINE_JUDGE_EXTREMES_H

#include "engine/judge/judge.h"
#include "engine/trace/event.h"

// A term, in the threads that get to an event.
typedef struct {
    const Event *event;
    Term *term;
} Measure;

typedef LIST(Measure) Measures;

typedef struct {
    Interval values; // some thread has each end; `low > high` when none was found
    bool is_exact;   // no thread has a value outside
} Extremes;

// The offsets of the access and of its copies, as in an unrolled loop, that touch the same object in its launch. They
// count from the start of the object, or with `in_window` from that of the region's window if it has one.
Measures offsets_at_place(Terms *terms, const Event *access, bool in_window);
Extremes extremes_of(Terms *terms, const Witness *witness, Measures measures);
// Whether the symbol is the index of the event's thread or block, or the iteration of one of its kernel's loops.
bool is_index_of(const Event *event, const Term *symbol);

#endif

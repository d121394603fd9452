// Works out when a read of a buffer finds bytes that nothing has written since it was allocated, there or in the buffer
// that they were copied from. Whatever may be written counts as written.
#ifndef CUVET_ENGINE_JUDGE_UNWRITTEN_H
#define CUVET_ENGINE_JUDGE_UNWRITTEN_H

#include "engine/judge/judge.h"
#include "engine/trace/event.h"

typedef struct Histories Histories;

typedef struct {
    Term *fault;
    FaultKind kind;
    const Object *origin; // whose bytes they are
    const Event *copy;    // that brought them here; NULL when the read is of the origin
    const Event *write;   // the latest that reached other bytes of the origin; may be NULL
    Term *byte;           // the first, in the origin
    bool rests_on_filter; // that write is the only one, and a test of data guards it
    bool is_member;       // of a struct that is copied, whose other members may be written
} Unwritten;

typedef struct {
    LIST(Unwritten) questions;
    bool was_cut;
} UnwrittenList;

// It lives in the arena of the terms.
Histories *histories_of(Solver *solver, const Trace *trace);
// It is empty for a read that is of no interest, or whose value is only copied or is thrown away.
UnwrittenList unwritten_at(Histories *histories, const Event *read);

#endif

// A counter that a launch only adds to, atomically, hands out each slot between its first and its last value once.
#ifndef CUVET_ENGINE_TRACE_CURSOR_H
#define CUVET_ENGINE_TRACE_CURSOR_H

#include "engine/term/term.h"

typedef struct {
    Term *path; // within the kernel
    Term *address, *amount;
    TermList indices; // of the block, the thread and the kernel's loops
} Addition;

typedef struct {
    Term *total;   // what is sure to be added at the address of the cursor's own addition
    bool is_exact; // and nothing more is
} Tally;

typedef struct Cursor {
    Wide first;               // at each of the addresses
    Wide bytes;               // of one counter
    LIST(Addition) additions; // all that may go to the same counter
    const Addition *own;      // the one whose result has this cursor
    Term *scope;              // a counter in shared memory is tallied in one block, and one round of its loops
    Tally tally;
    size_t evaluations; // that the tally was given
} Cursor;

// The amount of all its additions; 0 when they differ.
Wide cursor_step(const Cursor *cursor);
Tally cursor_tally(Terms *terms, Cursor *cursor, size_t evaluations);

#endif

// Symbolic memory: objects, what each holds, and the states that branches fork and join. It knows nothing of functions
// or launches. A load gives a value that covers every one that a real run could find there, so where memory loses
// track it errs towards an unknown value, never towards a stale one.
#ifndef CUVET_ENGINE_WORLD_H
#define CUVET_ENGINE_WORLD_H

#include "engine/memory/scratch.h"
#include "engine/program/program.h"
#include "engine/term/map.h"
#include "engine/trace/value.h"

typedef struct Content Content;
typedef struct Path Path;

// Copy one only through state_fork. No path means that control cannot be here.
typedef struct {
    Path *path;
    struct TrieNode *memory;
} State;

// The bytes whose offset modulo `period` is within `phase`: some members of each element of an array. With no period,
// all bytes.
typedef struct {
    Wide period;
    Interval phase;
} Stripe;

// A change to memory: one scalar at a fixed place when it has a type, else anything within the bytes.
typedef struct {
    Object *object;
    Interval bytes;
    IrType type;
    Stripe stripe;
    bool is_suspected; // nothing aims at these bytes, but code that is not in view, or a lost pointer, could reach them
} Write;

typedef LIST(Write) Writes;
typedef LIST(Object *) Objects;

// What a thread of a kernel has done to memory that other threads see.
typedef struct {
    Writes written;         // one entry for each object
    Writes trusted;         // reads that found what the host had put there
    Objects parked;         // allocations whose address is in shared memory
    bool passes_on_unknown; // it frees or publishes a pointer that may be one of those
} Sharing;

// All the memory of one job.
typedef struct {
    Arena *arena;
    Terms *terms;
    Scratch scratch;
    State state;
    uint32_t epoch;

    Objects objects;     // by id
    Objects escaped;     // a pointer that is not tracked may point to them
    Map known_objects;   // by variable, routine, literal or unknown pointer
    Sharing *sharing;    // NULL on the host
    TermList iterations; // of the summarised loops around, outermost first

    Writes journal; // kept while `journalling`
    size_t journalling;
    size_t probing;    // what happens is only a trial, and leaves no event
    size_t suspecting; // what is forgotten is only suspected to have changed
    size_t recalling;  // loads of what a place held before such a suspicion, inside one another
    size_t data_loads;
    size_t steps; // the work so far, which also serves as a clock
} World;

static inline bool world_is_live(const World *world)
{
    return world->state.path;
}

#endif

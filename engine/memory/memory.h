// Reading and writing through pointers. These change the state; events are for the caller to emit.
#ifndef CUVET_ENGINE_MEMORY_H
#define CUVET_ENGINE_MEMORY_H

#include "engine/memory/object.h"

Value memory_load(Machine *machine, Value pointer, IrType type);
void memory_store(Machine *machine, Value pointer, IrType type, Value value);
void memory_copy(Machine *machine, Value target, Value source, Term *bytes);
void memory_fill(Machine *machine, Value target, Term *byte, Term *bytes);
// `bytes` may be NULL for all that the pointer can reach in its object.
void memory_forget_at(Machine *machine, Value pointer, Term *bytes);
void memory_forget(Machine *machine, Object *object, Interval bytes);
// What code that is not followed could do with the pointer: forgets `bytes` there, unless `read_only`, and all that
// the pointers stored in those bytes reach.
void memory_forget_reachable(Machine *machine, Value pointer, Term *bytes, bool read_only);
// Replaces an object's contents, and tells the loops around that `bytes` of it changed.
void memory_replace(Machine *machine, Object *object, Content *content, Interval bytes);

Term *ghost_get(Machine *machine, Object *ghost);
void ghost_set(Machine *machine, Object *ghost, Term *value);

// Extends the entry of `object` to cover `bytes`, or adds one.
void writes_cover(Machine *machine, Writes *writes, Object *object, Interval bytes);

static inline bool intervals_overlap(Interval a, Interval b)
{
    return a.low <= b.high && b.low <= a.high;
}

#endif

// Reading and writing through pointers. These change the state; events are for the caller to emit.
#ifndef CUVET_ENGINE_MEMORY_H
#define CUVET_ENGINE_MEMORY_H

#include "engine/memory/object.h"

Value memory_load(World *world, Value pointer, IrType type);
void memory_store(World *world, Value pointer, IrType type, Value value);
void memory_copy(World *world, Value target, Value source, Term *bytes);
void memory_fill(World *world, Value target, Term *byte, Term *bytes);
// `bytes` may be NULL for all that the pointer can reach in its object.
void memory_forget_at(World *world, Value pointer, Term *bytes);
// The same, for a write that has an event.
void memory_overwrite(World *world, Value pointer, Term *bytes);
void memory_forget(World *world, Object *object, Interval bytes);
void memory_forget_write(World *world, Write write);
// What a write through the pointer does to the objects that have escaped, when it is not tracked.
void memory_forget_aliases(World *world, Value pointer);
// The bytes that an access may touch. One that leaves its member array is a fault of its own.
Interval memory_span(const Marks *pointer, const Term *offset, const Term *bytes);
// Replaces an object's contents, and tells the loops around that `bytes` of it changed.
void memory_replace(World *world, Object *object, Content *content, Interval bytes);

// One scalar of engine state that starts as `value`, and that branches and loops treat like any variable.
Object *object_ghost(World *world, Term *value);
Term *ghost_get(World *world, Object *ghost);
void ghost_set(World *world, Object *ghost, Term *value);

// Extends the entry of `object` to cover `bytes`, or adds one.
void writes_cover(World *world, Writes *writes, Object *object, Interval bytes);

static inline bool intervals_overlap(Interval a, Interval b)
{
    return a.low <= b.high && b.low <= a.high;
}

#endif

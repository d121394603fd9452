// What code that is not followed can get at through a pointer.
#ifndef CUVET_ENGINE_REACH_H
#define CUVET_ENGINE_REACH_H

#include "engine/memory/object.h"

// The objects that the pointers stored in `bytes` at `pointer` lead to, through at most `depth` pointers. `bytes` may
// be NULL for the whole object.
Objects memory_beyond(World *world, Value pointer, Term *bytes, size_t depth);
void memory_forget_all(World *world, Objects objects);
// Forgets `bytes` at the pointer, unless `read_only`, and all that lies beyond them.
void memory_forget_reachable(World *world, Value pointer, Term *bytes, bool read_only);
// Marks the object as freed where `when` holds; NULL stands for a condition that is not known.
void memory_release(World *world, Object *object, Term *when);
// What the pointer points to may have been freed.
void memory_may_release(World *world, Value pointer);

#endif

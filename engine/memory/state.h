// A state: the conditions under which control is here, and what each object holds. Forking is free, and
// joining costs as much as the two sides differ.
#ifndef CUVET_ENGINE_STATE_H
#define CUVET_ENGINE_STATE_H

#include "engine/memory/world.h"

// Makes the current state one where nothing is assumed and nothing written.
void state_start(World *world);
// A copy of the current state that later changes do not reach.
State state_fork(World *world);

typedef struct {
    State state;
    size_t scratch_bytes;
} Checkpoint;

Checkpoint state_save(World *world);
// Goes back to the saved state. Every state and content that was made since then is gone.
void state_restore(World *world, Checkpoint checkpoint);

void state_assume(World *world, Term *condition);
// Lets `part`, which the path implies, stand for all of it from here on.
void state_focus(World *world, Term *part);
// The condition, or a constant when the path plainly settles it.
Term *state_decide(const World *world, Term *condition);
// The term without the outer choices that the path has plainly made.
Term *state_narrow(const World *world, Term *term);
Term *state_condition(World *world);
// What `path` assumes beyond its ancestor `since`.
Term *path_since(World *world, Path *path, const Path *since);
// Joins `other`, which excludes the current state, into it. Returns the condition that picks `other`.
Term *state_join(World *world, State other);

Content *state_content(World *world, Object *object);
Content *state_content_in(World *world, State state, Object *object);
void state_set(World *world, const Object *object, Content *content);

#endif

// The machine's state: the conditions under which control is here, and what each object holds. Forking is free, and
// joining costs as much as the two sides differ.
#ifndef CUVET_ENGINE_STATE_H
#define CUVET_ENGINE_STATE_H

#include "engine/exec/machine.h"

// Makes the current state one where nothing is assumed and nothing written.
void state_start(Machine *machine);
// A copy of the current state that later changes do not reach.
State state_fork(Machine *machine);

typedef struct {
    State state;
    size_t scratch_bytes;
} Checkpoint;

Checkpoint state_save(Machine *machine);
// Goes back to the saved state. Every state and content that was made since then is gone.
void state_restore(Machine *machine, Checkpoint checkpoint);

void state_assume(Machine *machine, Term *condition);
// Lets `part`, which the path implies, stand for all of it from here on.
void state_focus(Machine *machine, Term *part);
// The condition, or a constant when the path plainly settles it.
Term *state_decide(const Machine *machine, Term *condition);
// The term without the outer choices that the path has plainly made.
Term *state_narrow(const Machine *machine, Term *term);
Term *state_condition(Machine *machine);
// What `path` assumes beyond its ancestor `since`.
Term *path_since(Machine *machine, Path *path, const Path *since);
// Joins `other`, which excludes the current state, into it. Returns the condition that picks `other`.
Term *state_join(Machine *machine, State other);

Content *state_content(Machine *machine, Object *object);
Content *state_content_in(Machine *machine, State state, Object *object);
void state_set(Machine *machine, const Object *object, Content *content);

#endif

// Model-based projection: turns one thread that fails for one caller into a condition on callers, under which some
// thread fails. Each index is replaced by one of its bounds, as tx by n - 1 - 16 * bx and then bx by (n - 1) / 16. Any
// replacement is sound; the model only guides the choice.
#ifndef CUVET_ENGINE_JUDGE_PROJECT_H
#define CUVET_ENGINE_JUDGE_PROJECT_H

#include "engine/term/walk.h"

typedef enum {
    TO_GUARD, // the upper bound that ties the most indices together, though another is nearer in the model
    TO_LOWER, // the greatest lower bound in the model
    TO_UPPER, // the least upper bound
    PROJECTION_COUNT,
} Projection;

// A condition on the caller's symbols alone, under which `formula` holds for some thread and data, or a thread's
// arithmetic overflows. `model` satisfies `formula` and gives each symbol a value. False when the result does not cover
// the model's caller.
Term *project(Terms *terms, Term *formula, const Bindings *model, Projection projection);

#endif

// Refutes a condition about a few small symbols by halving their ranges. This settles what linear reasoning cannot,
// such as whether two threads meet in a padded tile.
#ifndef CUVET_ENGINE_RANGES_H
#define CUVET_ENGINE_RANGES_H

#include "engine/term/term.h"

// False proves nothing.
bool ranges_refute(Terms *terms, Term *condition);

#endif

// What nvcc must be told to build a unit again on another machine.
#ifndef CUVET_CLI_BUILD_RECIPE_H
#define CUVET_CLI_BUILD_RECIPE_H

#include "cli/build/front.h"

// Both also look at the user's own flags, `extra`.

// The language, what decides the source's meaning, and what changes the code that is made of it. A path is absolute
// and stands alone in its word. The toolkit's and PyTorch's folders are left out, since the runner has its own.
Words recipe_compile_flags(Arena *arena, const Unit *unit, Words extra);
// -l and -L for the unit's target, from its own command or from the files of CMake's generators. The project's own
// libraries are left out, since their sources are compiled.
Words recipe_link_flags(Arena *arena, const Unit *unit, Words extra);

#endif

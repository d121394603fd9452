// Guesses from a unit's text which of the large library headers it includes. A wrong guess costs only time, since the
// plugin checks it; see plugin/driver/shared_headers.h.
#ifndef CUVET_CLI_BUILD_LIBRARY_SCAN_H
#define CUVET_CLI_BUILD_LIBRARY_SCAN_H

#include "cli/build/front.h"

// One bit for each header.
typedef uint64_t Libraries;

Libraries libraries_of(const Unit *unit);
// As an #include spells them.
Words libraries_names(Arena *arena, Libraries libraries);
// About how long they take to parse together, in hundredths of a second.
int libraries_cost(Libraries libraries);

#endif

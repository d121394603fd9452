// Finds the counters from which a launch's threads take slots; see engine/trace/cursor.h.
#ifndef CUVET_ENGINE_EXEC_COUNTERS_H
#define CUVET_ENGINE_EXEC_COUNTERS_H

#include "engine/exec/stores.h"

// In the host's state from before the launch: gives the atomic additions to known counters their Cursor.
void counters_find(Machine *machine, ThreadEvents thread);
// In the state after it: stores the last value of each such counter, where that is quickly worked out.
void counters_settle(Machine *machine, ThreadEvents thread);

#endif

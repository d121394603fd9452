// Tells whether two launches are alike in all that their threads do with shared memory, or with global memory.
#ifndef CUVET_ENGINE_JUDGE_LIKENESS_H
#define CUVET_ENGINE_JUDGE_LIKENESS_H

#include "engine/trace/event.h"

// A hash of the launch's shape and events, and of the host's conditions that bear on them. Symbols count by their kind,
// range and order of appearance, so it is comparable between traces of one program.
uint64_t launch_likeness(Terms *terms, const Launch *launch, Space space);

#endif

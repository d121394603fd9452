// Where a thread goes when it skips a place at which others wait for it.
#ifndef CUVET_ENGINE_JUDGE_DIVERGENCE_H
#define CUVET_ENGINE_JUDGE_DIVERGENCE_H

#include "engine/trace/event.h"

// When a thread gets to `event` after `wait`: further down, or in the next round of their loop. False when that is
// nothing that the waiting threads could notice.
Term *divergence_goes_on_to(Terms *terms, const Event *wait, const Event *event);

#endif

// What a thread does with the values that it loads, as far as its later events show.
#ifndef CUVET_ENGINE_JUDGE_USES_H
#define CUVET_ENGINE_JUDGE_USES_H

#include "engine/trace/event.h"

// When the value matters. It does not if it is only copied to another buffer, or multiplied by zero. A value that the
// events lose sight of matters.
Term *read_is_used(Terms *terms, const Event *read);
// Whether the two are the halves of `x = x + y`.
bool is_update_in_parts(const Event *read, const Event *write);
// Whether its threads wait for one another in a way that is not modelled.
bool launch_waits_unseen(const Launch *launch);

#endif

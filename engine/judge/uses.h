// What a thread does with the values that it loads, as far as its later events show.
#ifndef CUVET_ENGINE_JUDGE_USES_H
#define CUVET_ENGINE_JUDGE_USES_H

#include "engine/trace/event.h"

// When the value matters. It does not if it is only copied to another buffer, or multiplied by zero. A value that the
// events lose sight of matters. With `whatever_data`, a use that a test of other data guards does not count.
Term *read_is_used(Terms *terms, const Event *read, bool whatever_data);
// The same for the member at `offset` of a struct that a kernel copies. One that the events do not show is not used.
Term *member_is_used(Terms *terms, const Event *read, Term *offset);
// When a kernel keeps the value at all, if only to copy it. It may load from a clamped index and test afterwards, so a
// value that the events lose sight of counts only where its index is not clamped.
Term *read_is_kept(Terms *terms, const Event *read);
// The host's loop over results ends early only when it meets a wrong one. This is its path when it meets none.
Term *path_of_whole_loops(Terms *terms, Term *path);
// A model marks as atomic what a group of threads does together, and so does a reference that a library may write.
bool access_is_atomic(const Event *access);
bool access_is_system_atomic(const Event *access);
bool access_is_guessed(const Event *access);
// Whether the two are the halves of `x = x + y`.
bool is_update_in_parts(const Event *read, const Event *write);
// Whether its threads wait for one another in a way that is not modelled.
bool launch_waits_unseen(const Launch *launch);

#endif

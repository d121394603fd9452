// What the masks of warp-wide operations say, for the rows that run those operations.
#ifndef CUVET_ENGINE_API_WARP_H
#define CUVET_ENGINE_API_WARP_H

#include "engine/api/api.h"

// Each describes the call in the EXCHANGE event that it has just left, unless it takes no mask or one that is not
// known.
void warp_describe(Machine *machine, const ApiCall *call);
// Returns `result`, marked with when it comes from a lane that took no part in this shuffle or in an earlier one.
Value warp_describe_shuffle(Machine *machine, const ApiCall *call, Value result);

#endif

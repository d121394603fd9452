// Runs a host thread where it is started, when no other order could give another result.
#ifndef CUVET_ENGINE_API_HOST_THREAD_H
#define CUVET_ENGINE_API_HOST_THREAD_H

#include "engine/api/api.h"

// __cuvet_run_alone of models/intrinsics.h.
Value thread_run_alone(Machine *machine, const ApiCall *call);

#endif

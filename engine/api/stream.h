// The part that each call of the CUDA runtime has in the order of work.
#ifndef CUVET_ENGINE_API_STREAM_H
#define CUVET_ENGINE_API_STREAM_H

#include "engine/api/api.h"

extern const ApiModel api_stream[];

// For a call that has just run, and has left the events from `first_event` on.
void stream_place_call(Machine *machine, const ApiCall *call, size_t first_event);
// The model of cudaLaunchHostFunc, in engine/api/host_function.c.
Value stream_host_function(Machine *machine, const ApiCall *call);

#endif

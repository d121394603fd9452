// The edits that observe races and unwritten buffers (see kernels/probe_order.cuh and probe_race.cuh).
#ifndef CUVET_RUNTIME_VERIFY_PROBE_ORDER_H
#define CUVET_RUNTIME_VERIFY_PROBE_ORDER_H

#include "runtime-verify/probe.h"

// Each is a Method's `place`.
const char *place_race(Probe *probe);
const char *place_stream_race(Probe *probe);
const char *place_unfilled(Probe *probe);

#endif

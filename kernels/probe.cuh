// Included ahead of every file of a probed program. runtime-verify/probe.c writes the calls to what it declares.
#ifndef CUVET_KERNELS_PROBE_CUH
#define CUVET_KERNELS_PROBE_CUH

#ifdef __cplusplus
#include "probe_access.cuh"
#include "probe_arithmetic.cuh"
#include "probe_barrier.cuh"
#include "probe_call.cuh"
#include "probe_heap.cuh"
#include "probe_lanes.cuh"
#include "probe_order.cuh"
#include "probe_poison.cuh"
#include "probe_race.cuh"
#endif

#endif

// The GPU at hand: its name, the probes' runtime built for it, and its limits against the table in ir/gpu.h.
#ifndef CUVET_RUNTIME_VERIFY_DEVICE_H
#define CUVET_RUNTIME_VERIFY_DEVICE_H

#include "runtime-verify/bench.h"
#include "runtime-verify/outcome.h"

typedef struct {
    const char *name, *driver, *toolkit;
    int64_t count;        // of the machine's GPUs; 0 when it was not asked
    const char *measurer; // kernels/limits.cu, built
} Device;

// Builds in `folder`, and sets the bench's `runtime`, `stopper`, `architecture` and `sanitizer_help`. Gives NULL, or
// why nothing can be run. A bench that only builds needs no GPU.
const char *device_prepare(Bench *bench, const char *folder, int jobs, Device *device);
// A row for each limit in what the measurer printed.
void device_compare_limits(Arena *arena, const char *measured, Outcomes *outcomes);

#endif

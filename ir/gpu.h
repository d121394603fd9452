// What each GPU architecture allows.
#ifndef CUVET_IR_GPU_H
#define CUVET_IR_GPU_H

#include <stddef.h>
#include <stdint.h>

enum { GPU_WARP_THREADS = 32, GPU_DEFAULT_HEAP_BYTES = 8388608 };

typedef struct {
    const char *name;
    int capability;              // 90 for sm_90
    int64_t shared_bytes;        // per block, static and dynamic together
    int64_t opt_in_shared_bytes; // after cudaFuncSetAttribute
    int64_t local_bytes;         // per thread
    int64_t max_block_threads;
    int64_t max_block[3], max_grid[3];
    int64_t processor_threads;  // resident on one multiprocessor
    int64_t typical_processors; // of a well-known card, for witnesses and estimates
} Gpu;

// The row for "sm_90", "sm_90a" and so on; NULL when there is none.
const Gpu *gpu_find(const char *name);
// The rows in order; NULL past the last.
const Gpu *gpu_row(size_t index);
// About how much of the default device heap one allocation takes, overhead included.
int64_t gpu_heap_footprint_bytes(int64_t size_bytes);

#endif

// An allocator for PyTorch, so that each tensor of a probed extension is a buffer whose extent the probes know.
#include "runtime.cuh"

#include <stdlib.h>
#include <unistd.h>

extern "C" void *cuvet_torch_allocate(size_t size_bytes, int, cudaStream_t)
{
    void *pointer = nullptr;
    // PyTorch takes a null for memory, and a probe would then see the fault of another program.
    if (size_bytes && cudaMalloc(&pointer, size_bytes) != cudaSuccess) {
        cuvet::report_doubt("the device has no room for a tensor of %zu bytes", size_bytes);
        _exit(EXIT_FAILURE);
    }
    return pointer;
}

extern "C" void cuvet_torch_release(void *pointer, size_t, int, cudaStream_t)
{
    cudaFree(pointer);
}

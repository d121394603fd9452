// An allocator for PyTorch, so that each tensor of a probed extension is a buffer whose extent the probes know.
#include "runtime.cuh"

extern "C" void *cuvet_torch_allocate(size_t size_bytes, int, cudaStream_t)
{
    void *pointer = nullptr;
    return size_bytes && cudaMalloc(&pointer, size_bytes) == cudaSuccess ? pointer : nullptr;
}

extern "C" void cuvet_torch_release(void *pointer, size_t, int, cudaStream_t)
{
    cudaFree(pointer);
}

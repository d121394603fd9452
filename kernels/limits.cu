// Measures the device's real limits by trying them, and prints one "NAME VALUE" line for each.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOCAL_LIMIT_BYTES = 512 << 10, LOCAL_STEP_BYTES = 8 << 10 };

__global__ void idle()
{
}

template <int BYTES> __global__ void use_frame(int index)
{
    volatile char frame[BYTES];
    frame[index] = 1;
}

__device__ unsigned granted;

__global__ void fill_heap(size_t size_bytes)
{
    while (malloc(size_bytes))
        atomicAdd(&granted, 1);
}

static bool ran()
{
    bool started = cudaGetLastError() == cudaSuccess;
    return cudaDeviceSynchronize() == cudaSuccess && started;
}

// The greatest value up to `high` for which `works` holds.
template <class Trial> static long long greatest(long long high, Trial works)
{
    long long low = 0;
    while (low < high) {
        long long middle = (low + high + 1) / 2;
        if (works((int)middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static bool launches(dim3 grid, dim3 block, size_t dynamic_bytes)
{
    idle<<<grid, block, dynamic_bytes>>>();
    return ran();
}

static bool launches_after_opt_in(int bytes)
{
    cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    return ran() && launches(1, 1, bytes);
}

static void measure_launches(const cudaDeviceProp &device)
{
    const long long plenty = 1 << 20;
    printf("shared %lld\n", greatest(plenty, [](int bytes) { return launches(1, 1, bytes); }));
    printf("opt-in %lld\n", greatest(plenty, launches_after_opt_in));
    printf("block-threads %lld\n", greatest(plenty, [](int threads) { return launches(1, threads, 0); }));
    printf("block-z %lld\n", greatest(plenty, [](int z) { return launches(1, dim3(1, 1, z), 0); }));
    printf("grid-y %lld\n", greatest(plenty, [](int y) { return launches(dim3(1, y), 1, 0); }));
    printf("grid-z %lld\n", greatest(plenty, [](int z) { return launches(dim3(1, 1, z), 1, 0); }));
    // The largest grid takes seconds to run, so these two are only asked for.
    printf("grid-x %d\nprocessor-threads %d\n", device.maxGridSize[0], device.maxThreadsPerMultiProcessor);
    use_frame<LOCAL_LIMIT_BYTES + LOCAL_STEP_BYTES><<<1, 1>>>(0);
    printf("frame-over-512k-runs %d\n", ran());
}

static void measure_heap()
{
    size_t heap_bytes = 0;
    cudaDeviceGetLimit(&heap_bytes, cudaLimitMallocHeapSize);
    printf("heap %zu\n", heap_bytes);
    static const size_t sizes[] = {64, 256, 1024, 65536};
    for (size_t size_bytes : sizes) {
        unsigned count = 0;
        fill_heap<<<8, 32>>>(size_bytes);
        cudaMemcpyFromSymbol(&count, granted, sizeof count);
        printf("heap-holds-%zu %u\n", size_bytes, count);
        cudaDeviceReset();
    }
}

// With an argument it only names the device.
int main(int argc, char **)
{
    cudaDeviceProp device;
    int driver = 0, count = 0;
    cudaError_t status = cudaGetDeviceProperties(&device, 0);
    if (status != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return EXIT_FAILURE;
    }
    cudaDriverGetVersion(&driver);
    cudaGetDeviceCount(&count);
    printf("devices %d\n", count);
    printf("device %s\narchitecture sm_%d%d\n", device.name, device.major, device.minor);
    printf("driver CUDA %d.%d\n", driver / 1000, driver % 1000 / 10);
    printf("toolkit %d.%d.%d\n", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__, __CUDACC_VER_BUILD__);
    if (argc == 1) {
        measure_launches(device);
        measure_heap();
    }
    return EXIT_SUCCESS;
}

// Once a kernel has used the heap, its size is fixed.
#include <cstdlib>

__global__ void reserve(char **pages, size_t page_bytes)
{
    pages[blockIdx.x * blockDim.x + threadIdx.x] = (char *)malloc(page_bytes); // expect: device-heap-limit
}

__global__ void release(char **pages)
{
    free(pages[blockIdx.x * blockDim.x + threadIdx.x]);
}

static void cycle(char **pages, int blocks)
{
    reserve<<<blocks, 32>>>(pages, 8192); // also: device-heap-limit
    release<<<blocks, 32>>>(pages);
}

int main()
{
    char **pages;
    cudaMalloc(&pages, 64 * 32 * sizeof(char *));
    cycle(pages, 1);
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 96 << 20); // also: device-heap-limit
    cycle(pages, 64);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

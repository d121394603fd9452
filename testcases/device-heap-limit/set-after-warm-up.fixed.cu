// The repaired twin of set-after-warm-up.bug.cu.
#include <cstdlib>

__global__ void reserve(char **pages, size_t page_bytes)
{
    pages[blockIdx.x * blockDim.x + threadIdx.x] = (char *)malloc(page_bytes);
}

__global__ void release(char **pages)
{
    free(pages[blockIdx.x * blockDim.x + threadIdx.x]);
}

static void cycle(char **pages, int blocks)
{
    reserve<<<blocks, 32>>>(pages, 8192);
    release<<<blocks, 32>>>(pages);
}

int main()
{
    char **pages;
    cudaMalloc(&pages, 64 * 32 * sizeof(char *));
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 96 << 20);
    cycle(pages, 1);
    cycle(pages, 64);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

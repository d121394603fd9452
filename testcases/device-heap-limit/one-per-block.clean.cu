// The grid is large, but only one thread of each block allocates, and little.
#include <cstdlib>

__global__ void with_scratch(int *out)
{
    if (threadIdx.x != 0)
        return;
    int *scratch = (int *)malloc(16 * sizeof(int));
    if (!scratch)
        return;
    scratch[0] = blockIdx.x;
    out[blockIdx.x] = scratch[0];
    free(scratch);
}

int main()
{
    int *out;
    cudaMalloc(&out, 1024 * sizeof(int));
    with_scratch<<<1024, 1024>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

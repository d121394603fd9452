// One thread allocates for its block and another frees; a second block outlives its kernel on purpose.
#include <cstdlib>

__device__ int *kept;

__global__ void share(int *out)
{
    __shared__ int *common;
    if (threadIdx.x == 0) {
        common = (int *)malloc(blockDim.x * sizeof(int));
        kept = new int(7);
    }
    __syncthreads();
    out[threadIdx.x] = common != nullptr;
    __syncthreads();
    if (threadIdx.x == 1)
        free(common);
}

__global__ void finish()
{
    delete kept;
}

int main()
{
    int *out;
    cudaMalloc(&out, 64 * sizeof(int));
    share<<<1, 64>>>(out);
    finish<<<1, 1>>>();
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

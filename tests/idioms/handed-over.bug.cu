// One thread allocates for its block or warp, and the pointer comes back from the others to be freed.
#include <cstdlib>

__global__ void throughShared(int *out)
{
    __shared__ int *buffer;
    if (threadIdx.x == 0)
        buffer = (int *)malloc(512 * sizeof(int));
    __syncthreads();
    if (!buffer)
        return;
    buffer[threadIdx.x] = threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 511) {
        out[blockIdx.x] = buffer[7];
        free(buffer);
    }
}

__global__ void inRounds(int *out)
{
    __shared__ int *buffer;
    for (int round = 0; round < 100; round++) {
        if (threadIdx.x == 0)
            buffer = new int[512];
        __syncthreads();
        if (threadIdx.x == 0)
            delete[] buffer;
        __syncthreads();
    }
}

__global__ void throughShuffle(int *out)
{
    int *buffer = threadIdx.x % 32 ? nullptr : (int *)malloc(128);
    buffer = (int *)__shfl_sync(~0u, (unsigned long long)buffer, 0);
    __syncwarp();
    if (threadIdx.x % 32 == 0)
        free(buffer);
}

// The blocks that run at one time hold too much all the same.
__global__ void tooLarge(int *out)
{
    __shared__ int *buffer;
    if (threadIdx.x == 0)
        buffer = (int *)malloc(1 << 20); // expect: device-heap-limit
    __syncthreads();
    if (threadIdx.x == 0)
        free(buffer);
}

__global__ void neverFreed(int *out)
{
    __shared__ int *buffer;
    if (threadIdx.x == 0)
        buffer = (int *)malloc(64); // expect: device-heap-leak
    __syncthreads();
    out[threadIdx.x] = buffer != nullptr;
}

int main()
{
    int *out;
    cudaMalloc(&out, 6000 * sizeof(int));
    throughShared<<<6000, 512>>>(out);
    inRounds<<<6000, 512>>>(out);
    throughShuffle<<<6000, 512>>>(out);
    tooLarge<<<6000, 512>>>(out);
    neverFreed<<<1, 32>>>(out);
}

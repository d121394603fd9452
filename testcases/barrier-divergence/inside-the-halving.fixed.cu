// The repaired twin of inside-the-halving.bug.cu.
__global__ void block_sum(int *sums)
{
    __shared__ int partial[256];
    partial[threadIdx.x] = threadIdx.x;
    __syncthreads();
    for (unsigned half = 128; half > 0; half >>= 1) {
        if (threadIdx.x < half) {
            partial[threadIdx.x] += partial[threadIdx.x + half];
        }
        __syncthreads();
    }
    sums[threadIdx.x] = partial[0];
}

int main()
{
    int *sums;
    cudaMalloc(&sums, 256 * sizeof(int));
    block_sum<<<1, 256>>>(sums);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

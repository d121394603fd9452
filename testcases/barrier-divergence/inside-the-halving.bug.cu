// Only the threads that add reach the barrier; the others run ahead to the next round.
__global__ void block_sum(int *sums)
{
    __shared__ int partial[256];
    partial[threadIdx.x] = threadIdx.x;
    __syncthreads();
    for (unsigned half = 128; half > 0; half >>= 1) {
        if (threadIdx.x < half) {
            partial[threadIdx.x] += partial[threadIdx.x + half]; // also: shared-race
            __syncthreads(); // expect: barrier-divergence
        }
    }
    sums[threadIdx.x] = partial[0]; // also: shared-race
}

int main()
{
    int *sums;
    cudaMalloc(&sums, 256 * sizeof(int));
    block_sum<<<1, 256>>>(sums);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

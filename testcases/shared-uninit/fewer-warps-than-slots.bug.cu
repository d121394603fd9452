// The last step adds 32 slots, and a block of 256 threads fills eight.
__global__ void count_votes(int *total)
{
    __shared__ int votes[32];
    int mine = __popc(__ballot_sync(~0u, threadIdx.x % 3 == 0));
    if (threadIdx.x % 32 == 0)
        votes[threadIdx.x / 32] = mine;
    __syncthreads();
    if (threadIdx.x < 32)
        atomicAdd(total, votes[threadIdx.x]); // expect: shared-uninit
}

int main()
{
    int *total;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    count_votes<<<2, 256>>>(total);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

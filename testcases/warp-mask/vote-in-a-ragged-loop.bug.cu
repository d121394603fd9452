// Some lanes leave the loop a round early, and wait at the barrier while the others wait for their vote.
__global__ void count_zeros(int *total, const int *values, int count)
{
    int zeros = 0;
    const int end = count;
    for (int i = threadIdx.x; i < end; i += blockDim.x)
        zeros += __popc(__ballot_sync(0xffffffff, i < count && values[i] == 0)); // expect: warp-mask
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, zeros);
}

int main()
{
    const int count = 100;
    int *values, *total;
    cudaMalloc(&values, count * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(values, 0, count * sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    count_zeros<<<1, 64>>>(total, values, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

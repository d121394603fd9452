// Both halves of each warp use the mask of the lower one.
__global__ void any_in_half(int *total, const int *values, int count)
{
    const unsigned half = 0xffffu;
    int any = __any_sync(half, threadIdx.x < count && values[threadIdx.x] == 0); // expect: warp-mask
    if (threadIdx.x % 16 == 0)
        atomicAdd(total, any);
}

int main()
{
    const int count = 100;
    int *values, *total;
    cudaMalloc(&values, count * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(values, 0, count * sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    any_in_half<<<1, 128>>>(total, values, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

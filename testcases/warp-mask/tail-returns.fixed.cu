// The repaired twin of tail-returns.bug.cu.
__global__ void sum(int *total, const int *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int value = i < count ? values[i] : 0;
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, value);
}

int main()
{
    const int count = 100;
    int *values, *total;
    cudaMalloc(&values, count * sizeof(int));
    cudaMalloc(&total, sizeof(int));
    cudaMemset(values, 0, count * sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    sum<<<2, 64>>>(total, values, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

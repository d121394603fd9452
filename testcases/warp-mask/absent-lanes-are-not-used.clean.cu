// The last warp reads lanes that have returned, and adds none of those values.
__global__ void sum(int *total, const int *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    int value = values[i];
    for (int distance = 16; distance > 0; distance /= 2) {
        int other = __shfl_down_sync(0xffffffff, value, distance);
        if (i + distance < count)
            value += other;
    }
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

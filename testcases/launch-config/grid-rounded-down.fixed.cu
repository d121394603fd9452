// The repaired twin of grid-rounded-down.bug.cu.
__global__ void flag(char *flags, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        flags[i] = 1;
}

static int blocks_for(int count, int threads)
{
    return (count + threads - 1) / threads;
}

int main()
{
    const int count = 200;
    char *flags;
    cudaMalloc(&flags, count);
    flag<<<blocks_for(count, 256), 256>>>(flags, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

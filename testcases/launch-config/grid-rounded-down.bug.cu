// Fewer items than one block holds give a grid of none.
__global__ void flag(char *flags, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        flags[i] = 1;
}

static int blocks_for(int count, int threads)
{
    return count / threads;
}

int main()
{
    const int count = 200;
    char *flags;
    cudaMalloc(&flags, count);
    flag<<<blocks_for(count, 256), 256>>>(flags, count); // expect: launch-config
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

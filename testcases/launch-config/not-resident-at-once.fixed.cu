// The repaired twin of not-resident-at-once.bug.cu.
__global__ void fill(char *bytes, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        bytes[i] = 1;
}

int main()
{
    int count = 1 << 22, processors;
    char *bytes;
    cudaMalloc(&bytes, count);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    void *arguments[] = {&bytes, &count};
    const int blocks = processors;
    cudaLaunchCooperativeKernel((void *)fill, blocks, 256, arguments);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

// A cooperative grid is sized by the problem, not by the device.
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
    const int blocks = count / 256;
    cudaLaunchCooperativeKernel((void *)fill, blocks, 256, arguments); // expect: launch-config
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

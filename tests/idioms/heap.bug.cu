// Heap demand that builds up over loops.
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void eachStep(int **rows, int step)
{
    rows[step * 256 + GID] = new int[256]; // expect: device-heap-limit
}

__global__ void strided(int **rows, int n)
{
    for (int i = GID; i < n; i += gridDim.x * blockDim.x)
        rows[i] = new int[64]; // expect: device-heap-limit
}

int main()
{
    int **rows, processors;
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 30);
    cudaDeviceReset();
    cudaMalloc(&rows, 1000000 * sizeof *rows);
    for (int step = 0; step < 100; step++)
        eachStep<<<1, 256>>>(rows, step);
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    strided<<<2 * processors, 256>>>(rows, 1000000);
}

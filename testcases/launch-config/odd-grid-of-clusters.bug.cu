// Blocks run in pairs, and there are five.
__global__ void __cluster_dims__(2, 1, 1) mark(int *marks, int count)
{
    if (blockIdx.x < count)
        marks[blockIdx.x] = 1;
}

int main()
{
    const int count = 5;
    const int blocks = count;
    int *marks;
    cudaMalloc(&marks, count * sizeof(int));
    mark<<<blocks, 1>>>(marks, count); // expect: launch-config
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

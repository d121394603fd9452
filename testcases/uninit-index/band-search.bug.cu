// A level above the last edge finds no band.
__global__ void count_bands(int *counts)
{
    int level = threadIdx.x;
    int band; // also: uninit-index
    if (level < 16)
        band = 0;
    else if (level < 64)
        band = 1;
    else if (level < 200)
        band = 2;
    atomicAdd(&counts[band], 1); // expect: uninit-index
}

int main()
{
    int *counts;
    cudaMalloc(&counts, 4 * sizeof(int));
    cudaMemset(counts, 0, 4 * sizeof(int));
    count_bands<<<1, 256>>>(counts);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

// A table of 400 by 400 ints is 625 KiB for each thread.
template <int LENGTH> __global__ void align(int *scores, int at)
{
    int table[LENGTH][LENGTH]; // expect: local-memory-limit
    for (int i = 0; i < LENGTH; i++)
        for (int j = 0; j < LENGTH; j++)
            table[i][j] = i * j + threadIdx.x;
    scores[threadIdx.x] = table[at][(at + threadIdx.x) % LENGTH];
}

int main()
{
    int *scores;
    cudaMalloc(&scores, 32 * sizeof(int));
    align<400><<<1, 32>>>(scores, 7); // also: local-memory-limit
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

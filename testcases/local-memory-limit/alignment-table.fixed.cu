// The repaired twin of alignment-table.bug.cu.
template <int LENGTH> __global__ void align(int *scores, int at)
{
    int table[LENGTH][LENGTH];
    for (int i = 0; i < LENGTH; i++)
        for (int j = 0; j < LENGTH; j++)
            table[i][j] = i * j + threadIdx.x;
    scores[threadIdx.x] = table[at][(at + threadIdx.x) % LENGTH];
}

int main()
{
    int *scores;
    cudaMalloc(&scores, 32 * sizeof(int));
    align<40><<<1, 32>>>(scores, 7);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

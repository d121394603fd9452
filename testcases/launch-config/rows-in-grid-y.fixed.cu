// The repaired twin of rows-in-grid-y.bug.cu.
__global__ void number_rows(int *rows)
{
    rows[blockIdx.x + blockIdx.y] = 1;
}

int main()
{
    const int count = 70000;
    int *rows;
    cudaMalloc(&rows, count * sizeof(int));
    number_rows<<<dim3(count, 1), 1>>>(rows);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

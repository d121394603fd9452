// A grid has room for 2^31 - 1 blocks along x, and for 65535 along y.
__global__ void number_rows(int *rows)
{
    rows[blockIdx.x + blockIdx.y] = 1;
}

int main()
{
    const int count = 70000;
    int *rows;
    cudaMalloc(&rows, count * sizeof(int));
    number_rows<<<dim3(1, count), 1>>>(rows); // expect: launch-config
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

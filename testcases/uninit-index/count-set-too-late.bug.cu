// The grid is computed before the count is known.
__global__ void clear(int *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = 0;
}

int main()
{
    int count;
    const int blocks = (count + 127) / 128;
    count = 1000;
    int *out;
    cudaMalloc(&out, count * sizeof(int));
    clear<<<blocks, 128>>>(out, count); // expect: uninit-index
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

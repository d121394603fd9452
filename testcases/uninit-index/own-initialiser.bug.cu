// The column is computed from itself.
__global__ void clear(int *out)
{
    int column = blockIdx.x * blockDim.x + column;
    out[column] = 0; // expect: uninit-index
}

int main()
{
    int *out;
    cudaMalloc(&out, 128 * sizeof(int));
    clear<<<2, 64>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

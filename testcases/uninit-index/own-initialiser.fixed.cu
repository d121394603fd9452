// The repaired twin of own-initialiser.bug.cu.
__global__ void clear(int *out)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    out[column] = 0;
}

int main()
{
    int *out;
    cudaMalloc(&out, 128 * sizeof(int));
    clear<<<2, 64>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

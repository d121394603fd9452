// The loop does not say where its counter starts.
__global__ void clear_rows(int *out, int width)
{
    for (int i; i < width; i++)
        out[threadIdx.x * width + i] = 0; // expect: uninit-index
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * 8 * sizeof(int));
    clear_rows<<<1, 32>>>(out, 8);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

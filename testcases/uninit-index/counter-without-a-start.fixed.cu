// The repaired twin of counter-without-a-start.bug.cu.
__global__ void clear_rows(int *out, int width)
{
    for (int i = 0; i < width; i++)
        out[threadIdx.x * width + i] = 0;
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * 8 * sizeof(int));
    clear_rows<<<1, 32>>>(out, 8);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

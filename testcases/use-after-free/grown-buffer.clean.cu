// The pointer is freed and given new memory as the work grows, and freeing right after a launch is safe.
__global__ void fill(int *out)
{
    out[threadIdx.x] = 1;
}

int main()
{
    int *buffer = nullptr, capacity = 0;
    for (int count = 32; count <= 256; count *= 2) {
        if (count > capacity) {
            cudaFree(buffer);
            capacity = 2 * count;
            cudaMalloc(&buffer, capacity * sizeof(int));
        }
        fill<<<1, count>>>(buffer);
    }
    cudaFree(buffer);
    buffer = nullptr;
    cudaFree(buffer);
    return cudaGetLastError() != cudaSuccess;
}

// The program expects the first call to fail for pinned memory.
static void release(void *buffer)
{
    if (cudaFree(buffer) == cudaSuccess)
        return;
    cudaGetLastError();
    cudaFreeHost(buffer);
}

int main()
{
    void *pinned;
    cudaMallocHost(&pinned, 4096);
    release(pinned);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

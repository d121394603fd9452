// The repaired twin of pinned-to-the-hosts-free.bug.cu.
#include <cstdlib>

int main()
{
    const bool is_pinned = false;
    void *buffer = nullptr;
    if (is_pinned)
        cudaMallocHost(&buffer, 4096);
    else
        buffer = malloc(4096);
    free(buffer);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

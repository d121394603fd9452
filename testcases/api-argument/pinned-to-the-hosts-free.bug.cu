// The switch says where the buffer comes from, but not how it is freed.
#include <cstdlib>

int main()
{
    const bool is_pinned = true;
    void *buffer = nullptr;
    if (is_pinned)
        cudaMallocHost(&buffer, 4096);
    else
        buffer = malloc(4096);
    free(buffer); // expect: api-argument
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

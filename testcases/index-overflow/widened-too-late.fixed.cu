// The repaired twin of widened-too-late.bug.cu.
__global__ void stamp_pages(unsigned char *cache, int page_bytes)
{
    int page = blockIdx.x;
    size_t offset = (size_t)page * page_bytes;
    cache[offset] = 1;
}

int main()
{
    const int pages = 2100, page_bytes = 1 << 20;
    unsigned char *cache;
    if (cudaMalloc(&cache, (size_t)pages * page_bytes) != cudaSuccess)
        return 1;
    stamp_pages<<<pages, 1>>>(cache, page_bytes);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

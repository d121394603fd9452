// The offset is a size_t, but the product is made in 32 bits first.
__global__ void stamp_pages(unsigned char *cache, int page_bytes)
{
    int page = blockIdx.x;
    size_t offset = page * page_bytes; // expect: index-overflow
    cache[offset] = 1; // also: index-overflow, global-bounds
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

// The hash wraps by design and is masked; the int index is far from its limit for this launch.
__global__ void scatter(unsigned *table, int stride)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned hash = (unsigned)(i * stride) * 2654435761u;
    atomicAdd(&table[hash >> 22], 1u);
    atomicAdd(&table[(hash * 31u) & 1023], 1u);
}

int main()
{
    unsigned *table;
    cudaMalloc(&table, 1024 * sizeof(unsigned));
    cudaMemset(table, 0, 1024 * sizeof(unsigned));
    scatter<<<512, 256>>>(table, 1000);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

// One buffer holds a flag for each item, and then their count.
__global__ void flag_even(char *flags, unsigned *count)
{
    flags[threadIdx.x] = threadIdx.x % 2 == 0;
    if (flags[threadIdx.x])
        atomicAdd(count, 1); // expect: misaligned-access
}

int main()
{
    const int items = 99;
    const int count_at = items;
    char *scratch;
    cudaMalloc(&scratch, count_at + sizeof(unsigned));
    cudaMemset(scratch, 0, count_at + sizeof(unsigned));
    flag_even<<<1, items>>>(scratch, reinterpret_cast<unsigned *>(scratch + count_at));
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

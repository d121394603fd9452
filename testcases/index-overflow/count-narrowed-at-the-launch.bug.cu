// The kernel takes its count as an int, so it gets a negative one and does nothing.
typedef int Count;

__global__ void mark_ends(char *bytes, Count count)
{
    if (count > 0)
        bytes[0] = bytes[count - 1] = 1;
}

int main()
{
    size_t count = size_t(3) << 30;
    char *bytes;
    cudaMalloc(&bytes, count);
    mark_ends<<<1, 1>>>(bytes, count); // expect: index-overflow
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

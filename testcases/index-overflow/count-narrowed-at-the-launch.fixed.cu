// The repaired twin of count-narrowed-at-the-launch.bug.cu.
typedef long long Count;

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
    mark_ends<<<1, 1>>>(bytes, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

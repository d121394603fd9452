// The shape follows the input, and is kept legal.
#include <algorithm>
#include <cstdlib>

__global__ void clear(char *bytes, int count)
{
    for (int i = blockIdx.y * blockDim.x + threadIdx.x; i < count; i += gridDim.y * blockDim.x)
        bytes[i] = 0;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 100000000;
    if (count <= 0 || count > 200000000)
        return 2;
    char *bytes;
    cudaMalloc(&bytes, count);
    int threads = std::min(count, 1024);
    clear<<<dim3(1, std::min((count + threads - 1) / threads, 65535)), threads>>>(bytes, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

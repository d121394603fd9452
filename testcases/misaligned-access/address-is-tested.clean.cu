// Each row takes the wide path only when its address allows it.
#include <cstdint>

__global__ void clear_rows(float *matrix, int stride)
{
    float *row = matrix + blockIdx.x * stride + threadIdx.x * 2;
    if (reinterpret_cast<uintptr_t>(row) % sizeof(float2) == 0)
        *reinterpret_cast<float2 *>(row) = make_float2(0, 0);
    else
        row[0] = row[1] = 0;
}

int main()
{
    float *matrix;
    cudaMalloc(&matrix, 6 * 65 * sizeof(float));
    clear_rows<<<6, 32>>>(matrix, 65);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

// The repaired twin of constant-table.bug.cu.
#include <vector>

__constant__ float coefficients[24];

__global__ void apply(float *out)
{
    out[threadIdx.x] = coefficients[threadIdx.x % 16];
}

int main()
{
    std::vector<float> host(24, 0.5f);
    cudaMemcpyToSymbol(coefficients, host.data(), host.size() * sizeof(float));
    float *out;
    cudaMalloc(&out, 32 * sizeof(float));
    apply<<<1, 32>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}

// The host has more coefficients than the symbol holds.
#include <vector>

__constant__ float coefficients[16];

__global__ void apply(float *out)
{
    out[threadIdx.x] = coefficients[threadIdx.x % 16];
}

int main()
{
    std::vector<float> host(24, 0.5f);
    cudaMemcpyToSymbol(coefficients, host.data(), host.size() * sizeof(float)); // expect: copy-bounds
    float *out;
    cudaMalloc(&out, 32 * sizeof(float));
    apply<<<1, 32>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
